use std::hash::Hash;
use std::sync::Arc;

use super::{Look, Object, Parent, Project};
use rigyard_core::geometry::{QuickMap, QuickSet};
use rigyard_core::parts::field::{Section, Slot};
use rigyard_core::parts::quantity::UNIT_SCALE;
use rigyard_core::parts::{Blockout, Piece, Wall};
use rigyard_core::parts::{Input, InstanceId, Layer, LayerName, MaterialName, ObjectId, Part};

/// Why a project cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{subject}: {field} {fault}")]
pub struct Invalid {
    /// Such as `object "Ball"`.
    pub subject: String,
    /// Such as `collider.shape.radius`.
    pub field: String,
    pub fault: String,
    pub object: Option<ObjectId>,
}

/// A field's path and what is wrong with it.
type Fault = (String, String);

fn fault<T>(field: &str, fault: impl Into<String>) -> Result<T, Fault> {
    Err((field.to_owned(), fault.into()))
}

fn blame(kind: &str, name: &str, object: Option<ObjectId>) -> impl FnOnce(Fault) -> Invalid {
    move |(field, fault)| {
        let subject = if name.is_empty() { kind.to_owned() } else { format!("{kind} {name:?}") };
        Invalid { subject, field, fault, object }
    }
}

fn first_use<T: Eq + Hash>(seen: &mut QuickSet<T>, field: &str, key: T) -> Result<(), Fault> {
    if seen.insert(key) { Ok(()) } else { fault(field, "is used twice; each must be different") }
}

fn in_range(id: ObjectId) -> Result<(), Fault> {
    if id.0 > ObjectId::MAX_OWN {
        return fault("id", format!("is {}, but must be at most {}", id.0, ObjectId::MAX_OWN));
    }
    Ok(())
}

fn own_id(seen: &mut QuickSet<ObjectId>, id: ObjectId) -> Result<(), Fault> {
    in_range(id).and_then(|()| first_use(seen, "id", id))
}

impl Project {
    /// Checks every value and every reference. Nothing that fails is ever simulated or saved.
    pub fn validate(&self) -> Result<(), Invalid> {
        self.validate_shared(&Self::default())?;
        self.validate_but(&[])
    }

    /// The same, but takes the values of the objects that it shares with a valid project as read.
    pub fn validate_after(&self, valid: &Self) -> Result<(), Invalid> {
        let has_libraries = valid.layers.iter().all(|it| self.layer(&it.name).is_some())
            && valid.materials.iter().all(|it| self.material(&it.name).is_some());
        self.validate_shared(valid)?;
        self.validate_but(if has_libraries { &valid.objects } else { &[] })
    }

    /// The baseline, the saved fits and the contents of prefabs, unless a valid project has the very same.
    fn validate_shared(&self, valid: &Self) -> Result<(), Invalid> {
        if let Some(baseline) = self
            .baseline
            .as_ref()
            .filter(|it| !valid.baseline.as_ref().is_some_and(|known| Arc::ptr_eq(it, known)))
        {
            baseline.validate().map_err(|invalid| Invalid {
                subject: format!("{} of the baseline", invalid.subject),
                object: None,
                ..invalid
            })?;
        }
        if !Arc::ptr_eq(&self.fits, &valid.fits) {
            let checker = Checker { project: self, parents: QuickMap::default() };
            let mut colliders = self.fits.0.values().flatten().cloned().map(Part::Collider);
            colliders.try_for_each(|part| checker.section(&part)).map_err(blame("a saved fit", "", None))?;
        }
        let is_known =
            |it: &&Arc<super::PlacedPrefab>| valid.placed.iter().any(|other| Arc::ptr_eq(it, other));
        for placed in self.placed.iter().filter(|it| !is_known(it)) {
            let name = placed.path.file_name();
            placed.contents.validate().map_err(|invalid| Invalid {
                subject: format!("{} of prefab {name:?}", invalid.subject),
                object: None,
                ..invalid
            })?;
            let mut ids = QuickSet::default();
            let mut all = placed.instances.iter().flat_map(|it| it.ids.values().chain([&it.root]));
            all.try_for_each(|&id| own_id(&mut ids, id)).map_err(blame(
                "an instance of prefab",
                &name,
                None,
            ))?;
        }
        Ok(())
    }

    fn validate_but(&self, known: &[Arc<Object>]) -> Result<(), Invalid> {
        let parents = (self.objects.iter().map(|object| (object.id, object.parent))).chain(
            self.overrides
                .iter()
                .map(|change| (change.id, change.parent.map_or(Some(change.of), Parent::id))),
        );
        let checker = Checker { project: self, parents: parents.collect() };
        checker.section(&self.settings).map_err(blame("the project", "", None))?;
        checker.audit().map_err(blame("the project", "", None))?;
        checker.libraries()?;
        for (nth, rule) in (1..).zip(&self.rules) {
            checker.section(rule).map_err(blame(&format!("rule {nth}"), "", None))?;
        }
        self.level_fit.iter().try_for_each(|it| checker.section(it)).map_err(blame(
            "the project",
            "",
            None,
        ))?;
        checker.tree(known)?;
        checker.prefabs()?;
        checker.takes()?;
        self.checks.iter().try_for_each(|it| it.check().map_err(blame("check", &it.name, None)))?;
        self.breaks.iter().try_for_each(|it| it.on.check().map_err(blame("a break", "", None)))?;
        self.exports.iter().try_for_each(|it| it.check().map_err(blame("export", &it.file_name(), None)))?;
        Ok(())
    }
}

struct Checker<'a> {
    project: &'a Project,
    parents: QuickMap<ObjectId, Option<ObjectId>>,
}

impl Checker<'_> {
    fn audit(&self) -> Result<(), Fault> {
        self.section(&self.project.audit)?;
        let mut numbers = self
            .project
            .audit
            .intended
            .iter()
            .flat_map(|mark| mark.covers.iter().flatten().chain([&mark.at]))
            .flat_map(glam::Vec3::to_array);
        let checked = numbers.try_for_each(|x| rigyard_core::parts::quantity::POSITION.check(x));
        checked.or_else(|why| fault("audit.intended.at", why))
    }

    fn prefabs(&self) -> Result<(), Invalid> {
        let mut names = QuickSet::default();
        for prefab in &self.project.prefabs {
            first_use(&mut names, "name", &prefab.name).map_err(blame("prefab", &prefab.name.0, None))?;
            self.project.of_prefab(prefab).validate().map_err(|invalid| Invalid {
                subject: format!("{} of prefab {:?}", invalid.subject, prefab.name.0),
                object: None,
                ..invalid
            })?;
        }
        Ok(())
    }

    fn takes(&self) -> Result<(), Invalid> {
        let prefabs: QuickMap<_, _> = super::spawns(&self.project.takes)
            .map(|(instance, spawn)| (instance, self.project.prefab(&spawn.prefab)))
            .collect();
        let mut spawned = QuickSet::default();
        for take in &self.project.takes {
            let (id, instance) = (take.object, take.object.instance());
            let mut check = || {
                match &take.input {
                    Input::Spawn(_) | Input::Despawn
                        if id != instance.root() || !(1..=InstanceId::MAX.0).contains(&instance.0) =>
                    {
                        return fault(
                            "object",
                            format!(
                                "is {}, but must be a spawn's own id, such as {}",
                                id.0,
                                InstanceId(1).root().0
                            ),
                        );
                    }
                    Input::Spawn(spawn) if self.project.prefab(&spawn.prefab).is_none() => {
                        return fault(
                            "take.prefab",
                            format!("is {:?}, but the project has no such prefab", spawn.prefab.0),
                        );
                    }
                    Input::Spawn(_) => first_use(&mut spawned, "object", id)?,
                    _ => {}
                }
                // A spawn of a prefab that is missing is blamed for that in its own turn.
                if !prefabs.get(&instance).is_some_and(|prefab| prefab.is_none_or(|it| it.has(id.local()))) {
                    self.exists("object", id)?;
                }
                self.section(take)
            };
            check().map_err(|fault| blame("take", &format!("at tick {}", take.start), Some(id))(fault))?;
        }
        Ok(())
    }

    fn libraries(&self) -> Result<(), Invalid> {
        let project = self.project;
        let whole = || blame("the project", "", None);
        if project.layers.len() > Layer::MAX {
            let count = project.layers.len();
            return fault("layers", format!("number {count}, but at most {} fit", Layer::MAX))
                .map_err(whole());
        }
        if project.layer(&LayerName::default()).is_none() {
            return fault("layers", "must include one named \"Default\"").map_err(whole());
        }
        if project.material(&MaterialName::default()).is_none() {
            return fault("materials", "must include one named \"Default\"").map_err(whole());
        }
        let mut names = QuickSet::default();
        let mut named = |kind: &'static str, name: &str| match name.trim() {
            "" => fault("name", "is empty"),
            _ => first_use(&mut names, "name", (kind, name.to_owned())),
        };
        for layer in &project.layers {
            let checked = named("layer", &layer.name.0).and_then(|()| self.section(layer));
            checked.map_err(blame("layer", &layer.name.0, None))?;
        }
        for material in &project.materials {
            let checked = named("material", &material.name.0).and_then(|()| self.section(material));
            checked.map_err(blame("material", &material.name.0, None))?;
        }
        let mut ids = QuickSet::default();
        for source in &project.sources {
            let scale = UNIT_SCALE.check(source.scale).or_else(|why| fault("scale", why));
            scale.and(first_use(&mut ids, "id", source.id)).map_err(blame(
                "source",
                &source.path.file_name(),
                None,
            ))?;
        }
        Ok(())
    }

    fn tree(&self, known: &[Arc<Object>]) -> Result<(), Invalid> {
        let Project { objects, overrides, .. } = self.project;
        // An edit seldom moves an object from its place, as counted from one end or the other.
        let is_known = |at: usize| {
            let places = [at, (at + known.len()).wrapping_sub(objects.len())];
            places.iter().any(|&place| known.get(place).is_some_and(|it| Arc::ptr_eq(it, &objects[at])))
        };
        let (has_twins, mut ids) =
            (self.parents.len() < objects.len() + overrides.len(), QuickSet::default());
        let mut check_id = |id| if has_twins { own_id(&mut ids, id) } else { in_range(id) };
        let mut rooted = QuickSet::default();
        let mut models = QuickSet::default();
        for (at, object) in objects.iter().enumerate() {
            let mut check = || {
                check_id(object.id)?;
                self.ancestry(object.id, object.parent, &mut rooted)?;
                let is_known = is_known(at);
                let look = object.look.as_ref().filter(|look| !is_known || look.source().is_some());
                look.map_or(Ok(()), |look| self.look(look))?;
                if is_known && object.parts.iter().all(Part::stands_alone) {
                    return Ok(());
                }
                self.section(&object.transform)?;
                self.parts(object.id, &object.parts)
            };
            check().map_err(blame("object", &object.name, Some(object.id)))?;
            if matches!(object.look, Some(Look::Model { .. })) {
                models.insert(object.id);
            }
        }
        let mut nodes = QuickSet::default();
        for change in overrides {
            let mut check = || {
                check_id(change.id)?;
                first_use(&mut nodes, "node", (change.of, change.node.clone()))?;
                if !models.contains(&change.of) {
                    return fault(
                        "of",
                        format!("is {}, which is not an object that shows a model", change.of.0),
                    );
                }
                self.ancestry(change.id, self.parents[&change.id], &mut rooted)?;
                change.transform.as_ref().map_or(Ok(()), |transform| self.section(transform))?;
                change.look.as_ref().map_or(Ok(()), |look| self.look(look))?;
                self.parts(change.id, change.parts.as_deref().unwrap_or_default())
            };
            let node_name = change.node.rsplit('/').next().unwrap_or_default();
            check().map_err(blame("object", change.name.as_deref().unwrap_or(node_name), Some(change.id)))?;
        }
        Ok(())
    }

    /// Follows parents up to the root, or to an object already known to reach it.
    fn ancestry(
        &self,
        id: ObjectId,
        parent: Option<ObjectId>,
        rooted: &mut QuickSet<ObjectId>,
    ) -> Result<(), Fault> {
        if parent.is_none_or(|parent| self.parents.get(&parent) == Some(&None)) {
            return Ok(());
        }
        let mut chain = vec![id];
        while let Some(parent) =
            self.parents[&chain[chain.len() - 1]].filter(|parent| !rooted.contains(parent))
        {
            // An ancestor with a missing parent is blamed for that in its own turn.
            if chain.len() > 1 && !self.parents.contains_key(&parent) {
                break;
            }
            self.exists("parent", parent)?;
            if chain.len() > self.parents.len() {
                return fault("parent", "leads round in a circle");
            }
            chain.push(parent);
        }
        rooted.extend(chain);
        Ok(())
    }

    fn exists(&self, field: &str, id: ObjectId) -> Result<(), Fault> {
        if self.parents.contains_key(&id) {
            Ok(())
        } else {
            fault(field, format!("is {}, but no object has that id", id.0))
        }
    }

    fn look(&self, look: &Look) -> Result<(), Fault> {
        match (look, look.source()) {
            (Look::Blockout(Blockout { piece: Piece::Wall(wall), .. }), _)
                if wall.openings.len() > Wall::MAX_OPENINGS =>
            {
                fault(
                    "blockout.piece.openings",
                    format!("number {}, but at most {} fit", wall.openings.len(), Wall::MAX_OPENINGS),
                )
            }
            (Look::Blockout(blockout), _) => self.section(blockout),
            (_, Some(id)) if self.project.source(id).is_none() => {
                fault("look.source", format!("is {}, but no source has that id", id.0))
            }
            _ => Ok(()),
        }
    }

    fn parts(&self, owner: ObjectId, parts: &[Part]) -> Result<(), Fault> {
        for (index, part) in parts.iter().enumerate() {
            let kind = part.kind();
            if !kind.repeats() && parts[..index].iter().any(|other| other.kind() == kind) {
                return fault(kind.name(), "is there twice; an object can have only one");
            }
            if part.joint().is_some_and(|joint| joint.to == Some(owner)) {
                return fault("joint.to", "is the object itself; choose another, or the world");
            }
            if part.character().is_some() && parts.iter().any(|other| other.body().is_some()) {
                return fault("character", "moves by itself, so its object cannot also have a body");
            }
            if part.soft_body().is_some()
                && parts.iter().any(|it| it.body().is_some() || it.character().is_some())
            {
                return fault(
                    "soft_body",
                    "moves by itself, so its object cannot also be a body or a character",
                );
            }
            self.section(part)?;
            part.check_whole()?;
        }
        Ok(())
    }

    fn section<S: Section + Clone>(&self, section: &S) -> Result<(), Fault> {
        let unknown =
            |name: &str, kind: &str| Err(format!("is {name:?}, but the project has no such {kind}"));
        let layer =
            |name: &LayerName| self.project.layer(name).map_or_else(|| unknown(&name.0, "layer"), |_| Ok(()));
        let mut first = Ok(());
        section.clone().fields(&mut |field, slot| {
            let checked = match &slot {
                Slot::Material(name) if self.project.material(name).is_none() => unknown(&name.0, "material"),
                Slot::Layer(name) => layer(name),
                Slot::Layers(names) => names.iter().try_for_each(layer),
                Slot::Object(Some(id)) => self.exists("", *id).map_err(|(_, why)| why),
                _ => slot.check(field.quantity),
            };
            if let (Ok(()), Err(why)) = (&first, checked) {
                first = Err((field.path(), why));
            }
        });
        first
    }
}
