//! Hands the derived versions to the binary. No library depends on them, so none is rebuilt when they change.

mod derive;

fn main() -> std::io::Result<()> {
    for input in derive::INPUTS {
        println!("cargo::rerun-if-changed={input}");
    }
    let versions = derive::versions(".".as_ref())?;
    println!("cargo::rustc-env=HHY_BYTECODE_VERSION={}", versions.bytecode);
    println!("cargo::rustc-env=HHY_KERNEL_VERSION={}", versions.kernel);
    println!("cargo::rustc-env=HHY_COMPILER_IDENTITY={}", versions.compiler);
    println!("cargo::rustc-env=HHY_TARGET={}", std::env::var("TARGET").map_err(std::io::Error::other)?);
    Ok(())
}
