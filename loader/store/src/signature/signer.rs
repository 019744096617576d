//! Signs with a private key, or through the agent that holds it.

use super::{HASH, Key, NAMESPACE, agent};
use hhy_format::artifact::{Digest, Envelope, Section};
use ssh_key::{PrivateKey, PublicKey, SshSig};
use std::io;

pub struct Signer {
    key: Key,
    private: Option<PrivateKey>,
}

impl Signer {
    /// Reads the content of a private key's file, or of a public key's.
    pub fn parse(text: &[u8]) -> Result<Signer, String> {
        const REMEDY: &str = "`ssh-keygen -t ed25519` makes one";
        let text = String::from_utf8_lossy(text);
        let text = text.trim_start_matches('\u{feff}').trim();
        let private = PrivateKey::from_openssh(text).ok();
        let public = private
            .as_ref()
            .map(|key| key.public_key().clone())
            .or_else(|| PublicKey::from_openssh(text).ok());
        let public = public.ok_or_else(|| format!("it is not an OpenSSH Ed25519 key; {REMEDY}"))?;
        let key = Key::from_data(public.key_data());
        let key = key.ok_or_else(|| {
            format!("it is of type {}, and not an Ed25519 key; {REMEDY}", public.algorithm())
        })?;
        Ok(Signer { key, private })
    }

    pub fn key(&self) -> Key {
        self.key
    }

    /// The artifact with this key's signature in place of any other. The passphrase is asked for at most once,
    /// and only if the agent cannot sign.
    pub fn sign(
        &mut self,
        envelope: &Envelope<'_>,
        ask_passphrase: impl FnOnce() -> io::Result<String>,
    ) -> Result<Vec<u8>, String> {
        let digest = envelope.digest_to_sign().map_err(|error| error.to_string())?;
        let signature = self.sign_digest(&digest, ask_passphrase)?;
        if !self.key.has_signed(&digest, &signature) {
            return Err("the signature that it gave does not hold".into());
        }
        envelope
            .with_section(Section::Signature, &[&self.key.0.0[..], &signature].concat())
            .map_err(|error| error.to_string())
    }

    fn sign_digest(
        &mut self,
        digest: &Digest,
        ask_passphrase: impl FnOnce() -> io::Result<String>,
    ) -> Result<Vec<u8>, String> {
        let key = self.key;
        let by_agent =
            || agent::sign(key, &SshSig::signed_data(NAMESPACE, HASH, digest).map_err(io::Error::other)?);
        let Some(private) = &mut self.private else {
            return by_agent().map_err(|error| {
                format!("it is a public key, and {error}; give the private key, or `ssh-add` it")
            });
        };
        if private.is_encrypted() {
            if let Ok(signature) = by_agent() {
                return Ok(signature);
            }
            let passphrase = ask_passphrase().map_err(
                |_| "it needs a passphrase, and there is no terminal to ask on; `ssh-add` the key first",
            )?;
            *private = private.decrypt(passphrase).map_err(|_| "the passphrase is wrong")?;
        }
        let signature = private.sign(NAMESPACE, HASH, digest).map_err(|error| error.to_string())?;
        Ok(signature.signature_bytes().into())
    }
}
