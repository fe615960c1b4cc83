//! Mends normals that do not belong to their surface. Some exporters leave a skin's normals in
//! another space than its positions.

use glam::Vec3;

/// Normals that agree with their faces less than this, as a mean cosine, are not theirs. A smoothly
/// shaded cube comes to 0.58, and normals that are turned a quarter round to about 0.5 at most.
const LEAST_AGREEMENT: f32 = 0.55;
/// A few cards, as of hair or grass, are given other normals on purpose.
const LEAST_TRIANGLES: usize = 64;

pub(super) fn mend(normals: &mut [Vec3], positions: &[Vec3], triangles: &[[u32; 3]]) {
    if normals.is_empty() || triangles.len() < LEAST_TRIANGLES {
        return;
    }
    let mut smooth = vec![Vec3::ZERO; normals.len()];
    let (mut agreement, mut area) = (0.0, 0.0);
    for triangle in triangles.iter().map(|corners| corners.map(|index| index as usize)) {
        let [a, b, c] = triangle.map(|index| positions[index]);
        let face = (b - a).cross(c - a);
        for index in triangle {
            smooth[index] += face;
            agreement += face.dot(normals[index].normalize_or_zero());
            area += face.length();
        }
    }
    // Normals that all point inward are still right for a surface that is wound the other way.
    if agreement.abs() < LEAST_AGREEMENT * area {
        normals.iter_mut().zip(smooth).for_each(|(normal, smooth)| *normal = smooth.normalize_or_zero());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turned_normals_are_replaced_and_sound_ones_kept() {
        let ball = rigyard_core::geometry::primitives::capsule(1.0, 0.0);
        let mended = |mut normals: Vec<Vec3>| {
            mend(&mut normals, &ball.positions, &ball.triangles);
            normals
        };
        assert_eq!(mended(ball.normals.clone()), ball.normals);
        let turned = mended(ball.normals.iter().map(|n| Vec3::new(n.x, n.z, -n.y)).collect());
        let used = ball.welded().triangles.len();
        let outward = ball
            .triangles
            .iter()
            .filter(|it| it.iter().all(|&i| turned[i as usize].dot(ball.positions[i as usize]) > 0.95));
        assert!(outward.count() >= used);
    }
}
