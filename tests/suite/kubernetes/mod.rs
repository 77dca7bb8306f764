//! The binary against a cluster on loopback. Its replies have the shapes that a real API server gives.

mod guard;
mod logs;
mod scan;
mod sign_in;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::server::{Reply, Seen, Server};
use crate::support::{Desk, Item, item, spell};

const SECRET: &str = "kubernetes_secret_v1.db";
const NAMESPACE: &str = "kubernetes_namespace_v1.shop";
const SECRET_PATH: &str = "/api/v1/namespaces/shop/secrets/db";
const HOST: &str = "https://shop.cluster.test";
const TERRAFORM: &str = "HashiCorp";

fn data(password: &str) -> Value {
    json!({"password": password, "host": "db1"})
}

fn metadata(uid: &str, revision: &str) -> Value {
    json!([{"name": "db", "namespace": "shop", "uid": uid, "resource_version": revision, "labels": {}}])
}

fn secret(password: &str) -> Item {
    let attributes =
        json!({"id": "shop/db", "data": data(password), "metadata": metadata("uid-db", "10"), "type": "Opaque"});
    item(SECRET, attributes)
}

fn namespace() -> Item {
    item(NAMESPACE, json!({"id": "shop", "metadata": [{"name": "shop", "uid": "uid-shop"}]}))
}

/// The namespace `shop`, with the Secret `db` in it. Either is null where it is missing.
#[derive(Clone)]
struct Cluster {
    namespace: Value,
    secret: Value,
}

/// As Terraform left it.
fn cluster(password: &str) -> Cluster {
    let metadata = |name, uid| json!({"name": name, "uid": uid, "resourceVersion": "10", "creationTimestamp": "2024-01-01T00:00:00Z"});
    let mut cluster = Cluster {
        namespace: json!({"kind": "Namespace", "metadata": metadata("shop", "uid-shop")}),
        secret: json!({"kind": "Secret", "metadata": metadata("db", "uid-db")}),
    };
    cluster.secret["metadata"]["managedFields"] = json!([]);
    cluster = cluster.written(TERRAFORM, "host", "db1").written(TERRAFORM, "password", password);
    cluster.secret["metadata"]["resourceVersion"] = "10".into();
    cluster
}

impl Cluster {
    /// The writer takes the key from its earlier manager.
    fn written(self, manager: &str, key: &str, value: &str) -> Self {
        self.without_key(key).recorded(manager, "f:data", key, value)
    }

    /// By a server-side apply of `stringData`, which leaves the earlier manager on record.
    fn applied(self, manager: &str, key: &str, value: &str) -> Self {
        self.recorded(manager, "f:stringData", key, value)
    }

    fn recorded(mut self, manager: &str, field: &str, key: &str, value: &str) -> Self {
        let (value, metadata) = (spell(value), &mut self.secret["metadata"]);
        metadata["resourceVersion"] = "11".into();
        metadata["annotations"] = json!({"kubectl.kubernetes.io/last-applied-configuration": value});
        let entries = metadata["managedFields"].as_array_mut().unwrap();
        let time = format!("2024-01-01T00:00:{:02}Z", entries.len());
        entries.push(json!({"manager": manager, "time": time, "fieldsV1": {field: {".": {}, format!("f:{key}"): {}}}}));
        self.secret["data"][key] = STANDARD.encode(value).into();
        self
    }

    fn without_key(mut self, key: &str) -> Self {
        for entry in self.secret["metadata"]["managedFields"].as_array_mut().unwrap() {
            entry["fieldsV1"]["f:data"].as_object_mut().map(|keys| keys.remove(&format!("f:{key}")));
        }
        self.secret["data"].as_object_mut().map(|keys| keys.remove(key));
        self
    }

    fn recreated(mut self, password: &str) -> Self {
        self.secret["metadata"]["uid"] = "uid-new".into();
        self.written("kubectl-create", "host", "db1").written("kubectl-create", "password", password)
    }

    fn without_secret(self) -> Self {
        Self { secret: Value::Null, ..self }
    }

    fn without_namespace(self) -> Self {
        Self { secret: Value::Null, namespace: Value::Null }
    }

    fn reply(&self, seen: &Seen) -> Reply {
        if seen.path == "/api/v1/namespaces/shop/secrets" {
            let items = Vec::from_iter(self.secret.get("metadata").map(|metadata| json!({"metadata": metadata})));
            return Reply::new(200, json!({"kind": "PartialObjectMetadataList", "metadata": {}, "items": items}));
        }
        let object = match &*seen.path {
            "/api/v1/namespaces/shop" => &self.namespace,
            SECRET_PATH => &self.secret,
            _ => &Value::Null,
        };
        if object.is_null() {
            let mut steps = seen.path.rsplit('/');
            let details = json!({"name": steps.next(), "kind": steps.next()});
            return Reply::new(404, json!({"kind": "Status", "reason": "NotFound", "details": details}));
        }
        if seen.header("accept").contains("as=PartialObjectMetadata") {
            return Reply::new(200, json!({"kind": "PartialObjectMetadata", "metadata": object["metadata"]}));
        }
        Reply::new(200, object)
    }

    fn start(self) -> Server {
        Server::start(move |seen| self.reply(seen))
    }
}

fn desk(items: &[Item], server: &Server) -> Desk {
    Desk::of(items).connected(server).with("KUBE_HOST", HOST).with("KUBE_TOKEN", "cluster-credential")
}
