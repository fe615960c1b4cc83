//! What can go wrong.

use crate::sim::OpenError;

/// Why a file could not be opened or saved. Its message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(pub(super) Box<OpenError>);

/// Why a simulation refused a call. A call that is refused changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SimulationError {
    /// The object has been despawned, or the handle is another simulation's.
    #[error("the handle is stale: its object has been despawned, or is of another simulation")]
    StaleHandle,
    /// The object comes into the world in the next step. It takes input, but has no state yet.
    #[error("{object:?} has no state until the step after its spawn")]
    NotYetSpawned {
        /// Its name.
        object: String,
    },
    /// A number is not finite, or is out of its range.
    #[error("{object:?}: {field} {fault}")]
    BadNumber {
        /// The name of the object that it was for.
        object: String,
        /// The argument, such as `position`.
        field: &'static str,
        /// What is wrong with it.
        fault: String,
    },
    /// The call is for another kind of object.
    #[error("{object:?} is not {needed}")]
    WrongKind {
        /// Its name.
        object: String,
        /// Such as `a character`.
        needed: &'static str,
    },
    /// There is no clip, layer or signal of that name.
    #[error("{object:?} has no {kind} named {name:?}")]
    UnknownName {
        /// The name of the object that it was for.
        object: String,
        /// `clip`, `layer` or `signal`.
        kind: &'static str,
        /// The name that was given.
        name: String,
    },
    /// A slice is not as long as the list that it stands for.
    #[error("{object:?} has {needed} bones or joints, but the slice has {given}")]
    WrongLength {
        /// The name of the model or the mesh.
        object: String,
        /// How long the slice must be.
        needed: usize,
        /// How long it is.
        given: usize,
    },
    /// The clip or the pose would move a node away from its colliders.
    #[error("{bone:?} of {object:?} cannot be posed: give the model an animator with `any_pose` on")]
    PinnedBone {
        /// The name of the model.
        object: String,
        /// The name of the node.
        bone: String,
    },
    /// The prefab does not fit into the level.
    #[error("cannot add the prefab {prefab:?}: {cause}")]
    BadPrefab {
        /// Its name.
        prefab: String,
        /// Why.
        cause: String,
    },
    /// The simulation does not keep what the call needs.
    #[error("{call} needs a simulation that was started with {needed}")]
    NoHistory {
        /// Such as `seeking back`.
        call: &'static str,
        /// Such as `History::Full`.
        needed: &'static str,
    },
    /// The recording could not be written.
    #[error("{0}")]
    NotSaved(String),
}
