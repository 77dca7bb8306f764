//! A Vault dev server on loopback, which ends when it is dropped.

use std::fs::{self, File};
use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::measure::Bench;

const TOKEN: &str = "bench-root-token";

pub struct Vault {
    server: Child,
    address: String,
}

impl Vault {
    /// `None` where it is not installed.
    pub fn start(bench: &Bench) -> Option<Self> {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let (token, listen) = (format!("-dev-root-token-id={TOKEN}"), format!("-dev-listen-address={socket}"));
        let mut command = bench.program("vault", &["server", "-dev", "-dev-no-store-token", &token, &listen])?;
        let (log, start) = (bench.file("vault.log"), Instant::now());
        let server = command.stdout(File::create(&log).unwrap()).stderr(Stdio::null()).spawn().unwrap();
        let vault = Self { server, address: format!("http://{socket}") };
        while !fs::read_to_string(&log).unwrap().contains("Development mode should NOT") {
            assert!(start.elapsed() < Duration::from_secs(60), "Vault did not start");
            std::thread::sleep(Duration::from_millis(100));
        }
        Some(vault)
    }

    pub fn variables(&self) -> [(&str, &str); 2] {
        [("VAULT_ADDR", &self.address), ("VAULT_TOKEN", TOKEN)]
    }
}

impl Drop for Vault {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}
