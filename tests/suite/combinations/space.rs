//! Every incident that can be put together from one value of each dimension.

use tfmend::evidence::{Presence, Status};

use crate::support::*;

/// A producer, with what it lies in and how its store names things.
#[derive(Clone)]
pub struct Subject {
    pub address: &'static str,
    producer: Item,
    parent: Option<Item>,
    /// The argument that holds the value. Without one, the block is empty.
    value: Option<&'static str>,
    object: &'static str,
    /// What a consumer holds.
    reference: &'static str,
    /// The producer's own version, and two later ones. A key without versions has none.
    versions: Option<[&'static str; 3]>,
    /// The object's id, and the id of a new object with its name. Without them, only its age tells.
    ids: Option<[&'static str; 2]>,
    container: Option<Container>,
    /// The parent's id, where a configuration can spell it out.
    parent_argument: Option<&'static str>,
}

#[derive(Clone, Copy)]
struct Container {
    name: &'static str,
    ids: [&'static str; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectEvent {
    Nothing,
    Rotated,
    RotatedAndDisabled,
    RotatedTwiceInOneSecond,
    RotatedAndDestroyed,
    SuccessorDisabled,
    SuccessorDestroyed,
    Disabled,
    Destroyed,
    Expired,
    SoftDeleted,
    Purged,
    Recreated,
    RecreatedEmpty,
    RecreatedDisabled,
    Forbidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ContainerEvent {
    Nothing,
    Recreated,
    SoftDeleted,
    Purged,
    Forbidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Configuration {
    NotFound,
    ValueIgnored,
    ValueEnforced,
    /// The value is ignored, and the parent's id is hard-coded.
    OldParent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Membership {
    InState,
    Tainted,
    Dropped,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Live,
    Saved,
    /// Only for the events that `--gone` and `--current` can state.
    Operator,
    /// Another state's producer has the later version, and nobody asks the cloud.
    OtherState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Combination {
    /// An index into `subjects`.
    pub subject: usize,
    pub object: ObjectEvent,
    pub container: ContainerEvent,
    pub configuration: Configuration,
    pub membership: Membership,
    pub source: Source,
}

const OBJECT_EVENTS: [ObjectEvent; 16] = {
    use ObjectEvent::*;
    [
        Nothing,
        Rotated,
        RotatedAndDisabled,
        RotatedTwiceInOneSecond,
        RotatedAndDestroyed,
        SuccessorDisabled,
        SuccessorDestroyed,
        Disabled,
        Destroyed,
        Expired,
        SoftDeleted,
        Purged,
        Recreated,
        RecreatedEmpty,
        RecreatedDisabled,
        Forbidden,
    ]
};
const CONTAINER_EVENTS: [ContainerEvent; 5] = {
    use ContainerEvent::*;
    [Nothing, Recreated, SoftDeleted, Purged, Forbidden]
};
const CONFIGURATIONS: [Configuration; 4] = {
    use Configuration::*;
    [NotFound, ValueIgnored, ValueEnforced, OldParent]
};
const MEMBERSHIPS: [Membership; 3] = [Membership::InState, Membership::Tainted, Membership::Dropped];
const SOURCES: [Source; 4] = [Source::Live, Source::Saved, Source::Operator, Source::OtherState];

const HEXADECIMAL: Option<[&str; 3]> = Some(["$V1", "$V2", "$V3"]);
const NUMBERS: Option<[&str; 3]> = Some(["1", "2", "3"]);

pub fn subjects() -> Vec<Subject> {
    let plain = |address, producer, object, reference| Subject {
        address,
        producer,
        parent: None,
        value: None,
        object,
        reference,
        versions: NUMBERS,
        ids: None,
        container: None,
        parent_argument: None,
    };
    let in_key_vault = |address, noun, object, reference| Subject {
        parent: Some(vault()),
        versions: HEXADECIMAL,
        container: Some(Container { name: "$KV", ids: ["$ARM", "$MOVED"] }),
        parent_argument: Some("key_vault_id = \"$ARM\""),
        ..plain(address, in_vault(noun, "db", "$V1"), object, reference)
    };
    let in_mount = |address, producer: Item, object| Subject {
        parent: Some(kv_mount()),
        value: Some("data_json"),
        container: Some(Container { name: "kv", ids: ["kv_0a1b2c3d", "kv_99999999"] }),
        ..plain(address, producer.after(KV_MOUNT), object, object)
    };
    let by_arn = |address, producer, reference| Subject {
        versions: HEXADECIMAL,
        ids: Some(["$ARN", "$REMADE"]),
        ..plain(address, producer, "$ARN", reference)
    };
    vec![
        Subject { value: Some("value"), ..in_key_vault(SECRET, "secret", "$DB", "$DB/$V1") },
        in_key_vault("azurerm_key_vault_key.db", "key", "$KV/keys/db", "$KV/keys/db/$V1"),
        in_key_vault(
            "azurerm_key_vault_certificate.db",
            "certificate",
            "$KV/certificates/db",
            "$KV/certificates/db/$V1",
        ),
        by_arn(AWS_SECRET, aws_secret(), "$ARN"),
        Subject {
            parent: Some(aws_secret()),
            value: Some("secret_string"),
            parent_argument: Some("secret_id = \"$ARN\""),
            ..by_arn(AWS_VERSION, aws_version("$V1", "AWSCURRENT"), "$ARN:::$V1")
        },
        Subject { value: Some("value"), ..plain(SSM_PARAMETER, ssm_parameter(1), "$SSM", "$SSM:1") },
        Subject { versions: None, ..plain(AWS_KEY, aws_key(), "$KMS", "$KMS") },
        plain(GOOGLE_SECRET, google_secret(), "$GSM", "$GSM"),
        Subject {
            parent: Some(google_secret()),
            value: Some("secret_data"),
            ..plain(GOOGLE_VERSION, google_version("1").after(GOOGLE_SECRET), "$GSM", "$GSM/versions/1")
        },
        plain(GOOGLE_KEY, google_key(), "$GKEY", "$GKEY/cryptoKeyVersions/1"),
        in_mount(KV_SECRET, kv_secret("1"), "kv/data/db"),
        in_mount(GENERIC_SECRET, generic_secret(), "kv/db"),
    ]
}

/// Each combination that its subject's store allows, with its scene.
pub fn all() -> Vec<(Combination, Scene)> {
    let mut scenes = Vec::new();
    for (index, subject) in subjects().iter().enumerate() {
        let events = OBJECT_EVENTS.into_iter().flat_map(|object| CONTAINER_EVENTS.map(|container| (object, container)));
        for (object, container) in events {
            for (configuration, membership) in CONFIGURATIONS.into_iter().flat_map(|it| MEMBERSHIPS.map(|m| (it, m))) {
                let with =
                    |source| Combination { subject: index, object, container, configuration, membership, source };
                scenes.extend(SOURCES.map(with).into_iter().filter_map(|it| Some((it, subject.scene(it)?))));
            }
        }
    }
    scenes
}

impl Subject {
    fn scene(&self, combination: Combination) -> Option<Scene> {
        let consumer = app(self.reference, self.address);
        let with = |producer: Option<Item>| -> Vec<Item> {
            self.parent.clone().into_iter().chain(producer).chain([consumer.clone()]).collect()
        };
        let whole = with(Some(self.producer.clone()));
        let scene = match combination.membership {
            Membership::InState => scene(whole.clone()),
            Membership::Tainted => scene(with(Some(self.producer.clone().with("status", "tainted")))),
            Membership::Dropped => scene(with(None)).previous(state_text(6, &whole)),
        };
        let scene = scene.config(self.configuration(combination.configuration)?);
        match combination.source {
            Source::Live => self.asked(scene, combination),
            Source::Saved => Some(self.asked(scene, combination)?.saved_from(whole)),
            Source::Operator => self.stated(scene, combination),
            Source::OtherState => self.seen_elsewhere(scene, combination),
        }
    }

    fn configuration(&self, configuration: Configuration) -> Option<String> {
        let ignored =
            self.value.map(|value| format!("{value} = \"$PASSWORD\"\nlifecycle {{ ignore_changes = [{value}] }}"));
        let body = match configuration {
            Configuration::NotFound => return Some(String::new()),
            Configuration::ValueIgnored => ignored.unwrap_or_default(),
            Configuration::ValueEnforced => format!("{} = \"$PASSWORD\"", self.value?),
            Configuration::OldParent => format!("{}\n{}", self.parent_argument?, ignored.unwrap_or_default()),
        };
        let parent = self.parent.as_ref().map(|parent| block(parent.address(), "")).unwrap_or_default();
        Some(block(self.address, &body) + &parent + &block(APP, &format!("setting = {}.id", self.address)))
    }

    fn asked(&self, scene: Scene, Combination { object, container, .. }: Combination) -> Option<Scene> {
        let Some(Container { name, ids: [own, new] }) = self.container else {
            return Some(scene.cloud(self.object, self.status(object)?))
                .filter(|_| container == ContainerEvent::Nothing);
        };
        let status = match container {
            ContainerEvent::Nothing => held_by(own, ""),
            ContainerEvent::Recreated => held_by(new, ""),
            ContainerEvent::Forbidden => forbidden(),
            // Nothing is asked about the contents of a deleted vault.
            _ if object != ObjectEvent::Nothing => return None,
            ContainerEvent::SoftDeleted => return Some(scene.cloud(name, deleted())),
            ContainerEvent::Purged => return Some(scene.cloud(name, gone())),
        };
        Some(scene.cloud(name, status).cloud(self.object, self.status(object)?))
    }

    fn status(&self, event: ObjectEvent) -> Option<Status> {
        let listing =
            |id: Option<&str>, list: &str| Status::Present(Presence { unique_id: id.map(spell), ..presence(list) });
        let same = |list: String| listing(self.ids.map(|[own, _]| own), &list);
        let recreated =
            |list: String| self.ids.map_or_else(|| made_lately(&list), |[_, new]| listing(Some(new), &list));
        // A numbered store counts afresh in a new object, and the others give a new id.
        let first_of_new = self.versions.map(|[own, next, _]| if own == "1" { own } else { next });
        Some(match (event, self.versions) {
            (ObjectEvent::SoftDeleted, _) => deleted(),
            (ObjectEvent::Purged, _) => gone(),
            (ObjectEvent::Forbidden, _) => forbidden(),
            // A parameter's versions can only follow each other.
            (ObjectEvent::RotatedAndDestroyed, _) if self.address == SSM_PARAMETER => return None,
            (ObjectEvent::Nothing, None) => same(String::new()),
            (ObjectEvent::Disabled, None) => disabled(),
            (_, None) => return None,
            (ObjectEvent::Nothing, Some([own, ..])) => same(own.to_owned()),
            (ObjectEvent::Rotated, Some([own, next, _])) => same(format!("{own} {next}")),
            (ObjectEvent::RotatedAndDisabled, Some([own, next, _])) => same(format!("{own}:disabled {next}")),
            (ObjectEvent::RotatedAndDestroyed, Some([own, next, _])) => same(format!("{own}:destroyed {next}")),
            (ObjectEvent::RotatedTwiceInOneSecond, Some(["1", ..])) => return None,
            (ObjectEvent::RotatedTwiceInOneSecond, Some([own, next, last])) => {
                same(format!("{own} {next}:tied {last}:tied"))
            }
            (ObjectEvent::SuccessorDisabled, Some([own, next, _])) => same(format!("{own} {next}:disabled")),
            (ObjectEvent::SuccessorDestroyed, Some([own, next, last])) => {
                same(format!("{own} {next} {last}:destroyed"))
            }
            (ObjectEvent::Disabled, Some([own, ..])) => same(format!("{own}:disabled")),
            (ObjectEvent::Destroyed, Some([own, ..])) => same(format!("{own}:destroyed")),
            (ObjectEvent::Expired, Some([own, ..])) => same(format!("{own}:expired")),
            (ObjectEvent::Recreated, _) => recreated(first_of_new?.to_owned()),
            (ObjectEvent::RecreatedEmpty, _) => recreated(String::new()),
            (ObjectEvent::RecreatedDisabled, _) => recreated(format!("{}:disabled", first_of_new?)),
        })
    }

    fn stated(&self, scene: Scene, Combination { object, container, membership, .. }: Combination) -> Option<Scene> {
        let later = |[own, next, _]: [&str; 3]| {
            let (before, after) = self.reference.rsplit_once(own)?;
            Some(format!("{before}{next}{after}"))
        };
        Some(match (object, container) {
            (ObjectEvent::Nothing, ContainerEvent::Nothing) => scene,
            (ObjectEvent::Nothing, ContainerEvent::Purged) => scene.gone(self.container?.name),
            // A Vault path is known only by its producer.
            _ if membership == Membership::Dropped && self.value == Some("data_json") => return None,
            (ObjectEvent::Purged, ContainerEvent::Nothing) => scene.gone(self.object),
            (ObjectEvent::Destroyed, ContainerEvent::Nothing) => {
                later(self.versions?).map(|_| scene.gone(self.reference))?
            }
            (ObjectEvent::Rotated, ContainerEvent::Nothing) => scene.current(&later(self.versions?)?),
            (ObjectEvent::Recreated, ContainerEvent::Nothing) => scene.current(self.ids?[1]),
            _ => return None,
        })
    }

    fn seen_elsewhere(&self, scene: Scene, Combination { object, container, .. }: Combination) -> Option<Scene> {
        let theirs = match (object, container) {
            (ObjectEvent::Rotated, ContainerEvent::Nothing) if self.versions == HEXADECIMAL => {
                self.producer.clone().replacing("$V1", "$V2")
            }
            (ObjectEvent::Recreated, ContainerEvent::Nothing) => {
                self.producer.clone().replacing(self.ids?[0], self.ids?[1])
            }
            (ObjectEvent::Nothing, ContainerEvent::Recreated) => {
                let [own, new] = self.container?.ids;
                self.parent.clone()?.replacing(own, new)
            }
            _ => return None,
        };
        Some(scene.beside([theirs]))
    }
}
