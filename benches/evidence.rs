//! Reading a large log, and asking a slow cloud.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::measure::{Bench, milliseconds, race, report};
use crate::server::{Reply, Server};

const VERSION: &str = "0123456789abcdef0123456789abcdef";

/// One request and its reply, as TF_LOG=debug writes them.
const CHATTER: &str = r#"2026-05-06T03:02:43.522Z [DEBUG] provider.terraform-provider-azurerm_v4.74.0_x5: AzureRM Request:
GET /secrets/db-password/?api-version=7.4 HTTP/1.1
Host: kv-shop.vault.azure.net
User-Agent: Go/go1.24.1 (amd64-linux) go-autorest/v14.2.1 HashiCorp Terraform/1.15.5 terraform-provider-azurerm/4.74.0
X-Ms-Correlation-Request-Id: 7c669cec-938f-2bd9-3337-7eb31a4b6747
Accept-Encoding: gzip: timestamp=2026-05-06T03:02:43.522Z
2026-05-06T03:02:43.610Z [DEBUG] provider.terraform-provider-azurerm_v4.74.0_x5: AzureRM Response for https://kv-shop.vault.azure.net/secrets/db-password/?api-version=7.4:
HTTP/2.0 401 Unauthorized
Content-Type: application/json; charset=utf-8
{"error":{"code":"Unauthorized","message":"AKV10000: Request is missing a Bearer or PoP token."}}: timestamp=2026-05-06T03:02:43.610Z
2026-05-06T03:02:43.611Z [DEBUG] ReferenceTransformer: "azurerm_key_vault_secret.db" references: [azurerm_key_vault.main]
"#;

pub fn log(bench: &Bench) {
    let recorded = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/lab/incidents/azure-forbidden/recorded");
    let errors = fs::read_to_string(format!("{recorded}/error.log")).unwrap();
    fs::write(bench.file("debug.log"), CHATTER.repeat(50_000_000 / CHATTER.len() + 1) + &errors).unwrap();
    let arguments = ["scan", recorded, "--log", "debug.log", "--format", "json"];
    assert_eq!(Bench::findings(bench.program("tfmend", &arguments).unwrap()), 2);
    race(vec![
        bench.entrant("tfmend scan --log, 50 MB of debug log", "tfmend", &arguments, 3),
        bench.entrant("wc -l, which only reads it", "wc", &["-l", "debug.log"], 0),
    ]);
}

pub fn live(bench: &Bench) {
    const OBJECTS: usize = 1000;
    let server = Server::azure(&[], |seen| {
        std::thread::sleep(Duration::from_millis(50));
        let version = |secret| json!({"id": format!("https://{}{secret}/{VERSION}", seen.host), "attributes": {"enabled": true, "created": 1}});
        Reply::new(200, json!({"value": Vec::from_iter(seen.path.strip_suffix("/versions").map(version))}))
    });
    let instance = |index| json!({"index_key": index, "attributes": {"input": format!("https://kv-one.vault.azure.net/secrets/s{index}/{VERSION}")}});
    let resource = json!({"mode": "managed", "type": "terraform_data", "name": "uses", "instances": Vec::from_iter((0..OBJECTS).map(instance))});
    fs::write(
        bench.file("live.tfstate"),
        json!({"version": 4, "serial": 1, "lineage": "live", "resources": [resource]}).to_string(),
    )
    .unwrap();
    let mut scan = bench.program("tfmend", &["scan", "live.tfstate", "--live", "--format", "json"]).unwrap();
    scan.envs(server.variables());
    let start = Instant::now();
    assert_eq!((Bench::findings(scan), server.count("/versions")), (0, OBJECTS));
    report("tfmend scan --live, 1,000 secrets in one vault, 50 ms each", milliseconds(start.elapsed()));
}
