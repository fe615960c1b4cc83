//! Carries out the fixes that problems offer.

use super::{Edit, Editor, PathPurpose, Prompt, Target, poses};
use crate::analysis::problems::Fix;
use crate::parts::field::Value;
use crate::parts::{Body, Cage, Dynamics, FitKind, Part, PartKind, PartRef};

impl Editor {
    pub(super) fn mend(&mut self, fix: Fix) {
        let scene = self.scene().clone();
        let set = |object, kind, path: &str, value| Edit::SetField {
            target: Target::Part(vec![object], PartRef { kind, nth: 0 }),
            path: path.to_owned(),
            value,
        };
        let edit = match fix {
            Fix::Relink { source } => {
                return self.open.prompt = Some(Prompt::Path(PathPurpose::Relink(source)));
            }
            Fix::Refit { object } => return self.fit(vec![object], FitKind::Best),
            Fix::FitAgain { objects } => return self.fit_again(objects),
            Fix::RelinkPrefab { prefab } => {
                return self.open.prompt = Some(Prompt::Path(PathPurpose::Prefab(
                    super::level::prefabs::PrefabFile::Relink(prefab),
                )));
            }
            Fix::CompleteFits => return self.complete_fits(),
            Fix::Rescale { source, scale } => Edit::ScaleSource { source, scale },
            Fix::Recentre { by } => {
                let roots = scene.nodes.iter().filter(|node| node.parent.is_none());
                Edit::SetTransforms(roots.map(|node| poses::shifted(node, by)).collect())
            }
            Fix::Cage { object, spacing } => {
                super::softs::changed(&scene, object, "use a cage", |it| it.cage = Some(Cage { spacing }))
            }
            Fix::SetThickness { object, thickness } => {
                set(object, PartKind::SoftBody, "soft_body.thickness", Value::Number(thickness))
            }
            Fix::SetStep { object, step } => {
                set(object, PartKind::Character, "character.step", Value::Number(step))
            }
            Fix::NoVolume { object } => {
                set(object, PartKind::SoftBody, "soft_body.volume", Value::Flag(false))
            }
            Fix::DropLostEdits { object } => super::softs::without_lost_edits(&scene, object),
            Fix::AddColliders { ref objects } => {
                Edit::AddPart { objects: objects.clone(), part: Part::Collider(Default::default()) }
            }
            Fix::DropOverride { id } => Edit::Revert(vec![id]),
            Fix::Separate { object, by } => Edit::SetTransforms(
                scene.node(object).map(|node| poses::shifted(node, by)).into_iter().collect(),
            ),
            Fix::SetMass { object, mass } => {
                set(object, PartKind::Body, "body.mass", Value::MaybeNumber(Some(mass)))
            }
            Fix::SetMasses { ref objects, mass } => Edit::SetField {
                target: Target::Part(objects.clone(), PartRef { kind: PartKind::Body, nth: 0 }),
                path: "body.mass".to_owned(),
                value: Value::MaybeNumber(Some(mass)),
            },
            Fix::MakeContinuous { object } => {
                set(object, PartKind::Body, "body.continuous", Value::Flag(true))
            }
            Fix::StopColliding { object, nth } => Edit::SetField {
                target: Target::Part(vec![object], PartRef { kind: PartKind::Joint, nth }),
                path: "joint.collide".to_owned(),
                value: Value::Flag(false),
            },
            Fix::SetTickRate { rate } => Edit::SetField {
                target: Target::Settings,
                path: "settings.tick_rate".to_owned(),
                value: Value::Count(rate),
            },
            Fix::SetTrigger { object, trigger } => {
                set(object, PartKind::Collider, "collider.trigger", Value::Flag(trigger))
            }
            Fix::MakeDynamic { object } => {
                Edit::AddPart { objects: vec![object], part: Part::Body(Body::Dynamic(Dynamics::default())) }
            }
        };
        if self.edit(&edit) && matches!(edit, Edit::ScaleSource { .. }) | matches!(fix, Fix::Recentre { .. })
        {
            self.frame_all();
        }
    }
}
