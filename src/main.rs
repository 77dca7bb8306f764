// It asks for huge pages, which spares a large state most of its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Otherwise it keeps freed memory for a second, which is longer than a scan takes.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    tfmend::cli::main()
}
