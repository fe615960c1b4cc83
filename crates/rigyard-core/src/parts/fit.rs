use super::field::section;

settings! {
    /// How colliders are fitted to meshes.
    pub struct FitSettings {
        /// How far a best fit may stray from the mesh. Too low and everything becomes many hulls or
        /// triangles; too high and everything becomes a ball.
        tolerance: f32 = 0.05 => SIZE,
        /// The most corners that a hull may have. Too few and it is blunt; each one costs time.
        vertices: u32 = 32 => VERTICES,
        /// The most hulls that a decomposition may have. Too few and hollows fill in; each one costs time.
        pieces: u32 = 12 => PIECES,
    }
}
section!(FitSettings, "fit");

/// The kind of collider to fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FitKind {
    /// The cheapest of the others that is within the tolerance.
    Best,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    Hull,
    Decomposition,
}
