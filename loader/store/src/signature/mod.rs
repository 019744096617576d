//! Signatures by OpenSSH Ed25519 keys, in the scheme of `ssh-keygen -Y sign`.

mod agent;
mod signer;

pub use signer::Signer;

use hhy_format::artifact::{Digest, Envelope, SIGNATURE_BYTES};
use ssh_key::public::{Ed25519PublicKey, KeyData};
use ssh_key::{Algorithm, HashAlg, PublicKey, Signature, SshSig};
use std::fmt;

/// Keeps a signature made for another purpose from passing for one of these.
const NAMESPACE: &str = "hhy-artifact";
const HASH: HashAlg = HashAlg::Sha512;

/// An Ed25519 public key. It is shown as its fingerprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(Ed25519PublicKey);

impl Key {
    fn from_data(data: &KeyData) -> Option<Key> {
        data.ed25519().copied().map(Key)
    }

    fn public(self) -> PublicKey {
        KeyData::Ed25519(self.0).into()
    }

    /// As a line of a `.pub` file.
    pub fn to_openssh(self) -> String {
        self.public().to_string()
    }

    fn has_signed(self, digest: &Digest, signature: &[u8]) -> bool {
        Signature::new(Algorithm::Ed25519, signature)
            .and_then(|signature| SshSig::new(KeyData::Ed25519(self.0), NAMESPACE, HASH, signature))
            .and_then(|signature| self.public().verify(NAMESPACE, digest, &signature))
            .is_ok()
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.public().fingerprint(HashAlg::Sha256).fmt(out)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distrust {
    Unsigned,
    Altered,
    OtherSigner(Key),
}

impl fmt::Display for Distrust {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Distrust::Unsigned => write!(out, "it is not signed; its builder can sign it with `hhy sign`"),
            Distrust::Altered => {
                write!(out, "its signature does not match, so it was altered after signing; get a fresh copy")
            }
            Distrust::OtherSigner(key) => write!(out, "it is signed by {key}, which is not a trusted key"),
        }
    }
}

/// The key whose signature of the artifact holds.
pub fn signer_of(envelope: &Envelope<'_>) -> Result<Key, Distrust> {
    let (section, digest): (&[u8; SIGNATURE_BYTES], _) = envelope.signature().ok_or(Distrust::Unsigned)?;
    let (key, signature) = section.split_first_chunk().ok_or(Distrust::Altered)?;
    Some(Key(Ed25519PublicKey(*key)))
        .filter(|key| key.has_signed(&digest, signature))
        .ok_or(Distrust::Altered)
}

/// The key on a line such as that of a `.pub` file, or `None` if it is of another type.
fn key_in(line: &str) -> Result<Option<Key>, &'static str> {
    const MALFORMED: &str = "is not a public key such as `ssh-ed25519 AAAA...`";
    // OpenSSH takes any blanks between the fields, and `ssh_key` just one space.
    let fields: Vec<_> = line.split_ascii_whitespace().collect();
    match fields
        .iter()
        .position(|field| Algorithm::new(field).is_ok_and(|it| !matches!(it, Algorithm::Other(_))))
    {
        // `ssh_key` cannot even decode the types that it was built without.
        Some(0) if fields[0] != Algorithm::Ed25519.as_str() => Ok(None),
        Some(0) => {
            let key = PublicKey::from_openssh(&fields[..fields.len().min(2)].join(" "));
            key.map(|key| Key::from_data(key.key_data())).map_err(|_| MALFORMED)
        }
        // In `allowed_signers` and `authorized_keys` they restrict the key, so they cannot be passed over.
        Some(_) => Err("has names or options before its key, which hhy does not apply; keep only the key"),
        None => Err(MALFORMED),
    }
}

/// The keys whose artifacts may run.
#[derive(Clone, Debug, Default)]
pub struct Trust(Vec<Key>);

impl Trust {
    /// Adds the keys of a text with one on each line. Keys of other types cannot have signed, and are left out.
    pub fn add(&mut self, text: &[u8]) -> Result<(), String> {
        let (text, known) = (String::from_utf8_lossy(text), self.0.len());
        if text.contains("PRIVATE KEY-----") {
            return Err("it is a private key; give the public one, whose name ends in .pub".into());
        }
        for (index, line) in text.trim_start_matches('\u{feff}').lines().map(str::trim).enumerate() {
            if !line.is_empty() && !line.starts_with('#') {
                self.0.extend(key_in(line).map_err(|why| format!("line {} {why}", index + 1))?);
            }
        }
        if self.0.len() == known { Err("it holds no Ed25519 public key".into()) } else { Ok(()) }
    }

    pub fn check(&self, envelope: &Envelope<'_>) -> Result<Key, Distrust> {
        signer_of(envelope)
            .and_then(|key| if self.0.contains(&key) { Ok(key) } else { Err(Distrust::OtherSigner(key)) })
    }
}
