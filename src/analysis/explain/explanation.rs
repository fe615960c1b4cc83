//! The answer to why two objects do or do not collide.

use glam::Vec3;

#[derive(Clone, Debug, PartialEq)]
pub struct Explanation {
    pub verdict: String,
    /// In the order in which they are asked.
    pub checks: Vec<Requirement>,
    /// The nearest points, on the first object and on the second.
    pub closest: Option<[Vec3; 2]>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Requirement {
    pub passed: bool,
    pub text: String,
}
