//! Records where Z3's library is, so that the binary runs with no environment variable.

use std::env;

fn main() {
    println!("cargo:rerun-if-env-changed=Z3_LIBRARY_PATH_OVERRIDE");
    if env::var_os("CARGO_CFG_UNIX").is_some()
        && let Ok(folder) = env::var("Z3_LIBRARY_PATH_OVERRIDE")
    {
        println!("cargo:rustc-link-arg=-Wl,-rpath,{folder}");
    }
}
