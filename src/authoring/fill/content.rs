//! The filled file, which waits outside memory until every file has been filled.

use std::io::{self, Seek, Write};

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use tempfile::SpooledTempFile;

/// A longer content goes to a temporary file.
const MEMORY_BYTES: usize = 1 << 20;

pub(crate) struct Content {
    encoding: &'static Encoding,
    /// Or the first error in writing them, which comes out when they are read.
    bytes: io::Result<SpooledTempFile>,
}

impl Content {
    /// No text yet, in the encoding of `original` and with its byte order mark.
    pub fn like(original: &[u8]) -> Self {
        let (encoding, mark) = Encoding::for_bom(original).unwrap_or((UTF_8, 0));
        let mut content = Self { encoding, bytes: Ok(SpooledTempFile::new(MEMORY_BYTES)) };
        content.write(&original[..mark]);
        content
    }

    pub(super) fn push(&mut self, text: &str) {
        if self.encoding == UTF_8 {
            return self.write(text.as_bytes());
        }
        // encoding_rs reads UTF-16 but does not write it.
        let order = if self.encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        self.write(&text.encode_utf16().flat_map(order).collect::<Vec<_>>());
    }

    fn write(&mut self, bytes: &[u8]) {
        if let Ok(Err(error)) = self.bytes.as_mut().map(|file| file.write_all(bytes)) {
            self.bytes = Err(error);
        }
    }

    pub fn copy_to(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let file =
            self.bytes.as_mut().map_err(|error| io::Error::other(format!("in a temporary file: {error}")))?;
        file.rewind()?;
        io::copy(file, out).map(drop)
    }
}
