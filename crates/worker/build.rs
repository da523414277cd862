fn main() {
    // The front end recurses as deeply as the program nests, up to its limits. The default is 1 MiB.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        println!("cargo::rustc-link-arg=-zstack-size={}", 16 << 20);
    }
}
