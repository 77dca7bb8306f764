//! HTTP as all the stores use it: which hosts, how often, and through what.

mod client;
mod endpoint;
mod exchange;
mod json;
mod network;
mod paging;
mod proxy;
mod retry;
mod trust;

pub use client::{Client, second};
pub use endpoint::{Endpoint, encode};
pub use exchange::{Reply, Request, Transport, TransportError};
pub use json::Fields;
pub use network::{Network, download, time_limit};
pub use paging::all_pages;
pub use retry::ErrorMeaning;
pub use trust::{ClientCertificate, ServerRoute, TlsSettings};
