/// Terms and Z3 both make many small allocations, for which this is much faster than the system's.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    pathproof::cli::main()
}
