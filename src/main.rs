fn main() -> std::process::ExitCode {
    pathproof::cli::main()
}
