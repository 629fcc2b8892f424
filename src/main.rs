fn main() -> std::process::ExitCode {
    skillstats::commands::main()
}
