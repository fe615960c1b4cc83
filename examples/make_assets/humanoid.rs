//! A ranger, 1.75 m tall, modelled in an A-pose and facing +Z.

mod body;
mod clips;
mod clothes;
mod head;
mod pose;
mod skeleton;
mod skirt_keys;
mod stride;
mod surface;

use crate::glb::Glb;
use skeleton::Skeleton;
use surface::Surfaces;

pub fn build() -> Glb {
    let mut glb = Glb::default();
    let skeleton = Skeleton::new();
    let joints = skeleton.write(&mut glb);
    let materials = surface::materials(&mut glb);
    let mut figure = Surfaces::new(&materials);
    body::model(&mut figure, &skeleton);
    head::model(&mut figure, &skeleton);
    clothes::model(&mut figure, &skeleton);
    let skin = glb.skinned("Body", &figure.finish(), &joints);
    let mut cape = Surfaces::new(&materials);
    clothes::cape(&mut cape, &skeleton);
    glb.also_skinned("Cape", &cape.finish(), skin);
    clips::write(&mut glb, &skeleton);
    glb
}
