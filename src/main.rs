#[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
compile_error!(
    "judge runs only on Linux, on x86-64 or aarch64, because its sandbox is made of Linux kernel features. \
     On Windows use WSL 2; on macOS use a Linux container or virtual machine."
);

fn main() -> std::process::ExitCode {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    return judge::main();
}
