//! Records where Z3's library is, so that the binary runs with no environment variable.

use std::env;

fn main() {
    // `make dist` sets the first, to a place relative to the binary.
    let names = ["PATHPROOF_RPATH", "Z3_LIBRARY_PATH_OVERRIDE"];
    names.iter().for_each(|name| println!("cargo:rerun-if-env-changed={name}"));
    if env::var_os("CARGO_CFG_UNIX").is_some()
        && let Some(folder) = names.iter().find_map(|name| env::var(name).ok())
    {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
