//! The artifact that a build would replace, and what would be lost with it.

use hhy_format::artifact::{Envelope, Section};
use hhy_store::ArtifactFile;
use hhy_store::signature::{Key, signer_of};
use std::path::Path;

/// The default stands for an output that is missing, or is no sound artifact.
#[derive(Default)]
pub struct Previous {
    pub has_policy: bool,
    /// With its signature section.
    signer: Option<(Key, Vec<u8>)>,
}

impl Previous {
    pub fn at(output: &Path) -> Previous {
        let read = || {
            let file = output.is_file().then(|| ArtifactFile::open(output))?.ok()?;
            let envelope = Envelope::parse(&file.bytes).ok()?;
            let signature = envelope.section(Section::Signature).map(Vec::from);
            Some(Previous {
                has_policy: envelope.section(Section::Policy).is_some(),
                signer: signer_of(&envelope).ok().zip(signature),
            })
        };
        read().unwrap_or_default()
    }

    pub fn signer(&self) -> Option<Key> {
        self.signer.as_ref().map(|signer| signer.0)
    }

    /// `artifact` with the old signature, if that holds for it too. It needs no private key.
    pub fn signed(&self, artifact: &[u8]) -> Option<Vec<u8>> {
        let (_, signature) = self.signer.as_ref()?;
        let signed = Envelope::parse(artifact).ok()?.with_section(Section::Signature, signature).ok()?;
        signer_of(&Envelope::parse(&signed).ok()?).is_ok().then_some(signed)
    }
}
