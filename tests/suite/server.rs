//! A server on loopback that plays any store. It speaks plain HTTP, and is also a proxy that ends each tunnel
//! itself, so that the clouds' real host names reach it. It forwards nothing.
#![allow(dead_code, reason = "the tests and the benchmarks each use a part")]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use tempfile::NamedTempFile;
pub use tfmend::cloud::Reply;

pub const SUBSCRIPTION: &str = "11111111-1111-4111-8111-111111111111";

/// Those that its certificate is good for.
const HOSTS: &[&str] = &[
    "login.microsoftonline.com",
    "management.azure.com",
    "*.vault.azure.net",
    "*.managedhsm.azure.net",
    "*.us-east-1.amazonaws.com",
    "*.eu-west-1.amazonaws.com",
    "login.microsoftonline.us",
    "management.usgovcloudapi.net",
    "*.vault.usgovcloudapi.net",
    "*.googleapis.com",
    "*.europe-west1.rep.googleapis.com",
    "vault.test",
    "*.cluster.test",
];

#[derive(Clone, Debug, Default)]
pub struct Seen {
    pub method: String,
    pub host: String,
    pub path: String,
    pub query: String,
    /// By names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

pub struct Server {
    address: SocketAddr,
    certificate: NamedTempFile,
    shared: Arc<Shared>,
}

struct Shared {
    reply: Box<dyn Fn(&Seen) -> Reply + Send + Sync>,
    unresolved: Vec<String>,
    tls: Arc<ServerConfig>,
    log: Mutex<Vec<Seen>>,
    connections: AtomicUsize,
    refused_tunnels: AtomicUsize,
    stopped: AtomicBool,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

impl Server {
    pub fn start(reply: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_without(&[], reply)
    }

    /// Azure's login host is answered here, with a token that is its own scope.
    pub fn azure(unresolved: &[&str], reply: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::start_without(unresolved, move |seen| {
            match seen.body.split('&').find_map(|field| field.strip_prefix("scope=")) {
                Some(scope) => Reply::new(200, json!({"access_token": scope})),
                None => reply(seen),
            }
        })
    }

    /// The `unresolved` hosts fail as a deleted vault's does behind a proxy.
    pub fn start_without(unresolved: &[&str], reply: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        let (tls, certificate) = identity();
        let shared = Arc::new(Shared {
            reply: Box::new(reply),
            unresolved: unresolved.iter().map(|host| format!("{host}:443")).collect(),
            tls,
            log: Mutex::default(),
            connections: AtomicUsize::new(0),
            refused_tunnels: AtomicUsize::new(0),
            stopped: AtomicBool::new(false),
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { address: listener.local_addr().unwrap(), certificate, shared: Arc::clone(&shared) };
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !shared.stopped.load(SeqCst)) {
                shared.connections.fetch_add(1, SeqCst);
                let shared = Arc::clone(&shared);
                thread::spawn(move || shared.accept(stream));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// Credentials for the clouds and Vault, and the settings that send every request here and shorten the waits.
    pub fn variables(&self) -> Vec<(String, String)> {
        let variables = [
            ("HTTPS_PROXY", &*self.url()),
            ("HTTP_PROXY", &self.url()),
            ("SSL_CERT_FILE", self.certificate.path().to_str().unwrap()),
            ("TFMEND_RETRY_MS", "2"),
            ("ARM_TENANT_ID", "tenant"),
            ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
            ("ARM_CLIENT_ID", "cccccccc-0000-4000-8000-000000000001"),
            ("ARM_CLIENT_SECRET", "azure-credential"),
            ("AWS_ACCESS_KEY_ID", "AKIDTEST"),
            ("AWS_SECRET_ACCESS_KEY", "aws-credential"),
            ("GOOGLE_OAUTH_ACCESS_TOKEN", "google-credential"),
            ("VAULT_ADDR", &self.url()),
            ("VAULT_TOKEN", "vault-credential"),
        ];
        variables.map(|(name, value)| (name.to_owned(), value.to_owned())).to_vec()
    }

    pub fn log(&self) -> Vec<Seen> {
        self.shared.log.lock().unwrap().clone()
    }

    /// How many requests had `text` in their host and path.
    pub fn count(&self, text: &str) -> usize {
        self.log().iter().filter(|seen| format!("{}{}", seen.host, seen.path).contains(text)).count()
    }

    pub fn refused_tunnels(&self) -> usize {
        self.shared.refused_tunnels.load(SeqCst)
    }

    pub fn connections(&self) -> usize {
        self.shared.connections.load(SeqCst)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.shared.stopped.store(true, SeqCst);
        // Wakes the listener, so that it sees the flag.
        TcpStream::connect(self.address).ok();
    }
}

impl Shared {
    fn accept(&self, stream: TcpStream) -> Option<()> {
        stream.set_nodelay(true).ok()?;
        let mut plain = BufReader::new(stream);
        let tunnel = self.serve(&mut plain)?;
        if self.unresolved.contains(&tunnel.path) {
            self.refused_tunnels.fetch_add(1, SeqCst);
            return write(plain.get_mut(), &Reply::new(502, "no such host"));
        }
        plain.get_mut().write_all(b"HTTP/1.1 200 OK\r\n\r\n").ok()?;
        let tls = ServerConnection::new(Arc::clone(&self.tls)).ok()?;
        self.serve(&mut BufReader::new(StreamOwned::new(tls, plain.into_inner()))).map(drop)
    }

    /// Answers until the connection ends or asks for a tunnel.
    fn serve(&self, stream: &mut BufReader<impl Read + Write>) -> Option<Seen> {
        loop {
            let seen = read(stream)?;
            if seen.method == "CONNECT" {
                return Some(seen);
            }
            self.log.lock().unwrap().push(seen.clone());
            write(stream.get_mut(), &(self.reply)(&seen))?;
        }
    }
}

fn read(stream: &mut impl BufRead) -> Option<Seen> {
    let mut lines = stream.by_ref().lines().map_while(Result::ok);
    let first = lines.next()?;
    let headers: HashMap<_, _> = lines
        .map_while(|line| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())))
        .collect();
    let mut body = vec![0; headers.get("content-length").map_or(Ok(0), |length| length.parse()).ok()?];
    stream.read_exact(&mut body).ok()?;
    let mut words = first.split(' ');
    let (method, target) = (words.next()?, words.next()?);
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let (host, body) = (headers.get("host")?.clone(), String::from_utf8(body).ok()?);
    Some(Seen { method: method.into(), host, path: path.into(), query: query.into(), headers, body })
}

fn write(stream: &mut impl Write, reply: &Reply) -> Option<()> {
    let headers: String = reply.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let (status, body) = (reply.status, reply.body.as_str());
    let text = format!("HTTP/1.1 {status} -\r\n{headers}content-length: {}\r\n\r\n{body}", body.len());
    stream.write_all(text.as_bytes()).and_then(|()| stream.flush()).ok()
}

#[allow(deprecated, reason = "ring is the provider that the program uses")]
fn identity() -> (Arc<ServerConfig>, NamedTempFile) {
    let hosts: Vec<_> = HOSTS.iter().map(|&host| host.to_owned()).collect();
    let made = rcgen::generate_simple_self_signed(hosts).unwrap();
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, made.cert.pem()).unwrap();
    let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], made.signing_key.serialize_der().try_into().unwrap());
    (Arc::new(config.unwrap()), file)
}
