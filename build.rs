fn main() {
    // The folder is embedded whole, so cargo knows of none of its files.
    println!("cargo::rerun-if-changed=phrases");
}
