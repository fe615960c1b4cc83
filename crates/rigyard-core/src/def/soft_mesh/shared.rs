//! Cooks each recipe once, however many bodies use it.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::Vec3;

use super::binding::DrawnSurfaces;
use super::cook::{CookError, CookedMesh};
use super::net::Net;
use super::recipe::{Recipe, SoftSource};

/// A mesh of this many triangles is cooked within a frame or two.
const QUICK_TRIANGLES: usize = 10_000;

/// A recipe, and the net that is cooked from it when first asked for.
pub struct SoftMesh {
    pub recipe: Recipe,
    cooked_mesh: OnceLock<Result<CookedMesh, CookError>>,
}

impl PartialEq for SoftMesh {
    fn eq(&self, other: &Self) -> bool {
        self.recipe == other.recipe
    }
}

impl fmt::Debug for SoftMesh {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.recipe.settings.fmt(f)
    }
}

impl SoftMesh {
    /// Shares the mesh of an equal recipe that is still in use, so that an edit to one object does not cook
    /// every other again.
    pub fn of(recipe: Recipe) -> Arc<Self> {
        static IN_USE: Mutex<Vec<Weak<SoftMesh>>> = Mutex::new(Vec::new());
        let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
        in_use.retain(|soft_mesh| soft_mesh.strong_count() > 0);
        let known = in_use.iter().filter_map(Weak::upgrade).find(|soft_mesh| soft_mesh.recipe == recipe);
        known.unwrap_or_else(|| {
            let soft_mesh = Arc::new(Self { recipe, cooked_mesh: OnceLock::new() });
            in_use.push(Arc::downgrade(&soft_mesh));
            soft_mesh
        })
    }

    pub fn cooked(&self) -> Result<&CookedMesh, CookError> {
        self.cooked_mesh.get_or_init(|| CookedMesh::new(&self.recipe)).as_ref().map_err(|error| *error)
    }

    /// As [`Self::cooked`], but `None` if cooking would take long enough to stall a window.
    pub fn cooked_if_quick(&self) -> Option<Result<&CookedMesh, CookError>> {
        let is_small = match &self.recipe.source {
            SoftSource::Surfaces(all) => {
                all.iter().map(|it| it.triangles.len()).sum::<usize>() <= QUICK_TRIANGLES
            }
            SoftSource::Rope { .. } => true,
        };
        (is_small || self.cooked_mesh.get().is_some()).then(|| self.cooked())
    }

    /// The drawn surfaces, in the order of the source's, on a net with its points at `positions`.
    pub fn draw(&self, net: &Net, positions: &[Vec3], out: &mut DrawnSurfaces) {
        let Ok(cooked_mesh) = self.cooked() else { return out.surfaces.clear() };
        let parted = net.points.len() > cooked_mesh.net.points.len() || !cooked_mesh.marks.cut.is_empty();
        cooked_mesh.binding.draw((&self.recipe, &cooked_mesh.surfaces), net, positions, parted, out);
    }
}
