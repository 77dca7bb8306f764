//! What all the stores share: retries, limits, TLS, and distrust of strangers' replies.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tfmend::cloud::{Request, Transport, TransportError};

use super::*;
use crate::server::Reply;

pub fn one_of_each() -> [Question; 4] {
    [about(azure::SECRET), about(aws::SECRET), about(google::SECRET), vault::at("kv", "db")]
}

fn secrets(count: usize) -> Vec<Question> {
    (0..count).map(|n| about(&format!("{}{n}", azure::SECRET))).collect()
}

/// Fails so many times, and then answers.
fn failing(times: usize, failure: Reply) -> Server {
    let tries = AtomicUsize::new(0);
    Server::azure(&[], move |_| if tries.fetch_add(1, SeqCst) < times { failure.clone() } else { azure::one_version() })
}

#[test]
fn retry_after_is_honoured_up_to_a_cap() {
    let throttled = |wait| failing(1, Reply::new(429, "").with("Retry-After", wait));
    let (server, start) = (throttled("20"), Instant::now());
    assert_eq!(words(&ask(&server, &[("TFMEND_RETRY_MS", "20")], &secrets(1))), ["present"]);
    assert!(start.elapsed() >= Duration::from_millis(400));
    for (wait, expected) in [
        ("3600", "throttled: too many requests"),
        ("Thu, 01 Jan 2099 00:00:00 GMT", "throttled: too many requests"),
        ("Wed, 01 Jan 2020 00:00:00 GMT", "present"),
        ("soon", "present"),
    ] {
        assert_eq!(word(&ask_one(&throttled(wait), azure::SECRET)), expected, "{wait}");
    }
}

#[test]
fn a_server_error_is_tried_again_but_not_for_every_object() {
    assert_eq!(word(&ask_one(&failing(3, Reply::new(503, "")), azure::SECRET)), "present");
    let down = failing(usize::MAX, Reply::new(502, ""));
    assert_eq!(words(&ask(&down, &[], &secrets(300))), ["502: the server keeps failing"; 300]);
    assert!(down.count("kv-shop") < 100, "{}", down.count("kv-shop"));
}

#[test]
fn one_failing_object_does_not_hide_the_others() {
    let server =
        Server::azure(&[], |seen| if seen.path.contains("db0/") { Reply::new(500, "") } else { azure::one_version() });
    let statuses = ask(&server, &[], &secrets(60));
    assert_eq!(words(&statuses), [vec!["500: the server keeps failing"], vec!["present"; 59]].concat());
}

#[test]
fn a_silent_host_is_given_up() {
    let server = Server::start(|_| {
        sleep(Duration::from_secs(5));
        google::error(404, "NOT_FOUND")
    });
    let questions: Vec<_> = (0..100).map(|n| about(&format!("{}{n}", google::SECRET))).collect();
    assert_eq!(words(&ask(&server, &[("TFMEND_TIMEOUT_MS", "150")], &questions)), ["no reply in time"; 100]);
    assert!(server.log().len() <= 32);
}

#[test]
fn a_redirect_is_not_followed() {
    let server = Server::azure(&[], |_| Reply::new(307, "").with("Location", "/elsewhere"));
    assert_eq!(words(&ask(&server, &[], &one_of_each())), ["307: a redirect, which is never followed"; 4]);
    assert_eq!(server.count("elsewhere"), 0);
}

#[test]
fn a_strangers_reply_proves_nothing_in_any_store() {
    for (status, body) in
        [(404, "<h1>Not Found</h1>"), (404, r#"{"message":"no"}"#), (200, "{}"), (200, "[]"), (200, "")]
    {
        let statuses = ask(&Server::azure(&[], move |_| Reply::new(status, body)), &[], &one_of_each());
        let reasons: Vec<_> = statuses.iter().map(|status| word(status).rsplit(": ").next().unwrap()).collect();
        assert_eq!(reasons, ["the reply is not the store's own"; 4], "{status} {body}");
    }
}

#[test]
fn tls_is_verified_against_the_chosen_authority() {
    let (server, other) = (vault::vault(), vault::vault());
    let [own, foreign] =
        [&server, &other].map(|server| HashMap::<_, _>::from_iter(server.variables())["SSL_CERT_FILE"].clone());
    let cases: [(&[_], _); 7] = [
        (&[], "present"),
        (&[("SSL_CERT_FILE", &*foreign)], "the TLS handshake failed"),
        (&[("SSL_CERT_FILE", &foreign), ("VAULT_CACERT", &own)], "present"),
        (&[("SSL_CERT_FILE", &foreign), ("VAULT_SKIP_VERIFY", "true")], "present"),
        (&[("VAULT_CACERT", "/missing.pem")], "cannot use VAULT_CACERT"),
        (&[("VAULT_CLIENT_CERT", &own)], "cannot use VAULT_CLIENT_CERT and VAULT_CLIENT_KEY"),
        (&[("HTTPS_PROXY", &server.url().replace("http", "socks5"))], "cannot use HTTPS_PROXY"),
    ];
    for (changes, expected) in cases {
        let changes = [changes, &[("VAULT_ADDR", "https://vault.test")]].concat();
        assert_eq!(words(&ask(&server, &changes, &[vault::at("old", "")])), [expected]);
    }
}

#[test]
fn many_slow_objects_share_a_few_connections() {
    let (busy, most) = (AtomicUsize::new(0), Arc::new(AtomicUsize::new(0)));
    let peak = Arc::clone(&most);
    let server = Server::azure(&[], move |_| {
        peak.fetch_max(busy.fetch_add(1, SeqCst) + 1, SeqCst);
        sleep(Duration::from_millis(50));
        busy.fetch_sub(1, SeqCst);
        azure::one_version()
    });
    let (questions, steps) = (secrets(200), Mutex::new(Vec::new()));
    let check =
        cloud::check(&questions, &environment(&server, &[]), &|step| steps.lock().unwrap().push(step.to_owned()));
    assert_eq!(check.answers.iter().filter(|answer| word(&answer.status) == "present").count(), 200);
    assert_eq!(
        *steps.lock().unwrap(),
        (0..=200).map(|done| format!("Checking the cloud: {done} of 200")).collect::<Vec<_>>()
    );
    assert_eq!((server.count("login"), server.count("versions")), (2, 200));
    assert!((2..=16).contains(&most.load(SeqCst)), "{most:?} requests at once");
    assert!(server.connections() <= 20, "{}", server.connections());
}

#[test]
fn a_transport_in_memory_stands_in_for_the_network() {
    struct NoVaultHost;
    impl Transport for NoVaultHost {
        fn exchange(&self, request: &Request) -> Result<Reply, TransportError> {
            match (request.host(), request.path()) {
                ("login.microsoftonline.com", "/t/oauth2/v2.0/token") => Ok(Reply::new(200, r#"{"access_token":"x"}"#)),
                _ => Err(TransportError::NoSuchHost),
            }
        }
    }
    let variables = ["ARM_TENANT_ID", "ARM_CLIENT_ID", "ARM_CLIENT_SECRET"].map(|name| (name.into(), "t".into()));
    let check = cloud::check_through(Some(&NoVaultHost), &secrets(1), &Environment::from_iter(variables), &|_| {});
    assert_eq!(word(&check.answers[0].status), "the host was not found");
}
