//! Reading a plan, and telling whether it belongs to a state.

mod allowing;
mod origin;
mod outline;
mod page;
mod reading;

use tfmend::state::Address;

fn at(address: &str) -> Address {
    address.parse().unwrap()
}
