// Reading a state makes many small values on every core, and this allocator is made for that.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // Otherwise it keeps freed memory for a second, which is longer than a scan takes.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    tfmend::cli::main()
}
