//! `hhy sign`, and the key that `hhy build --sign` uses too.

use super::Opened;
use crate::commands::{files, files_argument, path_option};
use crate::failure::{Failure, Status, tell};
use clap::{ArgMatches, Command};
use hhy_format::artifact::Envelope;
use hhy_store::signature::{Key, Signer};
use hhy_store::{Permissions, read_small, standalone, write_output};
use std::io::Read;
use std::path::{Path, PathBuf};

pub const KEY_HELP: &str = "An OpenSSH Ed25519 private key, or a public key whose other half is in ssh-agent";

pub struct SigningKey {
    path: PathBuf,
    signer: Signer,
}

fn cannot_sign(key: &Path, why: String) -> Failure {
    Failure::refused(format!("cannot sign with {}: {why}", key.display()))
}

impl SigningKey {
    pub fn read(path: &Path) -> Result<SigningKey, Failure> {
        let signer =
            Signer::parse(&read_small(path).map_err(Failure::io)?).map_err(|why| cannot_sign(path, why))?;
        Ok(SigningKey { path: path.into(), signer })
    }

    pub fn public(&self) -> Key {
        self.signer.key()
    }

    pub fn sign(&mut self, envelope: &Envelope<'_>) -> Result<Vec<u8>, Failure> {
        let ask = || rpassword::prompt_password(format!("Passphrase for {}: ", self.path.display()));
        self.signer.sign(envelope, ask).map_err(|why| cannot_sign(&self.path, why))
    }
}

pub fn define(command: Command) -> Command {
    command
        .about("Sign artifacts that are already built")
        .args([
            path_option("key", "KEY", KEY_HELP).required(true),
            files_argument("Artifacts or standalone programs"),
        ])
        .after_help("Example:\n  hhy sign --key ~/.ssh/id_ed25519 app.hhyc")
}

fn sign_in_place(path: &Path, key: &mut SigningKey) -> Result<(), Failure> {
    let opened = Opened::open(path)?;
    if opened.check_runnable().is_ok() {
        opened.examine()?;
    }
    let signed = key.sign(&opened.artifact.envelope)?;
    let rewrite = || {
        let file = std::fs::File::open(path)?;
        let mut runtime = Vec::new();
        file.take(opened.runtime_bytes.unwrap_or(0)).read_to_end(&mut runtime)?;
        let bytes = if runtime.is_empty() { signed } else { standalone::join(runtime, &signed) };
        write_output(path, &bytes, Permissions::Kept)
    };
    rewrite().map_err(|error| Failure::cannot_write(path, error))?;
    tell(&format!("signed {} with {}\n", path.display(), key.public()));
    Ok(())
}

pub fn execute(matches: &ArgMatches) -> Status {
    let paths = files(matches, "sign")?;
    let key = matches.get_one::<PathBuf>("key").ok_or_else(|| Failure::usage("`sign` requires --key"))?;
    let mut key = SigningKey::read(key)?;
    paths.into_iter().try_for_each(|path| sign_in_place(path, &mut key)).map(|()| 0)
}
