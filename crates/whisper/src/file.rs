//! Reads a model in whisper.cpp's format: sizes, mel filters, vocabulary, tensors.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::Path;

use half::f16;

/// The frequencies that the mel filters weigh.
pub const FFT_BINS: usize = 201;

/// Weights that share one scale.
pub const BLOCK: usize = 32;

/// A scale of 16 bits, and then a byte for each weight.
pub type StoredBlock = [u8; 2 + BLOCK];

// ggml's numbers for the ways to store a tensor.
const F32: usize = 0;
const F16: usize = 1;
const Q8_0: usize = 8;

const MOST_DIMENSIONS: usize = 4;

/// No size of a real model comes near this.
const SIZE_LIMIT: usize = 100_000;

const ENCODER_LAYER_TENSORS: usize = 15;
const DECODER_LAYER_TENSORS: usize = 24;
const OTHER_TENSORS: usize = 11;

/// The sizes of the encoder or the decoder.
#[derive(Clone, Copy)]
pub struct Stack {
    pub positions: usize,
    pub width: usize,
    pub heads: usize,
    pub layers: usize,
}

/// A model at any precision, whose structure is whole. Its weights stay on the disk.
pub struct ModelFile {
    /// With the special tokens.
    pub(crate) tokens: usize,
    pub(crate) encoder: Stack,
    pub(crate) decoder: Stack,
    pub(crate) bands: usize,
    pub(crate) is_eight_bit: bool,
    pub(crate) filters: Vec<f32>,
    pub(crate) spellings: Vec<Vec<u8>>,
    pub(crate) tensors: Tensors,
}

impl ModelFile {
    pub const MAGIC: &[u8; 4] = b"lmgg";

    /// The file type of a model whose matrices are all in `Q8_0`.
    pub const EIGHT_BIT: usize = 2007;

    /// whisper.cpp aborts on some damaged files, and loads others with weights missing. This
    /// refuses both.
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        if read_bytes(&mut file, Self::MAGIC.len())? != Self::MAGIC {
            return Err(damaged("the magic number"));
        }
        let [tokens] = read_sizes(&mut file)?;
        let (encoder, decoder) = (read_stack(&mut file)?, read_stack(&mut file)?);
        let [bands] = read_sizes(&mut file)?;
        let [file_type, filter_bands, bins] = read_numbers(&mut file)?;
        // The thousands are the version of the quantisation.
        if !matches!(file_type % 1000, 0..=3 | 7..=14) {
            return Err(damaged("the file type"));
        }
        if (filter_bands, bins) != (bands, FFT_BINS) {
            return Err(damaged("the mel filters"));
        }
        let filters = floats(&read_bytes(&mut file, bands * bins * 4)?);
        let [spelled] = read_sizes(&mut file)?;
        let mut spellings = Vec::new();
        for _ in 0..spelled {
            let [length] = read_numbers(&mut file)?;
            spellings.push(read_bytes(&mut file, length)?);
        }
        let tensors = Tensors::find(file)?;
        let in_layers =
            ENCODER_LAYER_TENSORS * encoder.layers + DECODER_LAYER_TENSORS * decoder.layers;
        if tensors.places.len() != in_layers + OTHER_TENSORS {
            return Err(damaged("the layers"));
        }
        Ok(Self {
            tokens,
            encoder,
            decoder,
            bands,
            is_eight_bit: file_type == Self::EIGHT_BIT,
            filters,
            spellings,
            tensors,
        })
    }
}

struct Place {
    storage: usize,
    values: usize,
    offset: u64,
    bytes: usize,
}

/// Each tensor is asked for with the number of values that it must have.
pub struct Tensors {
    file: File,
    places: HashMap<String, Place>,
}

impl Tensors {
    /// The last one must end exactly where the file does.
    fn find(mut file: BufReader<File>) -> io::Result<Self> {
        let end = file.get_ref().metadata()?.len();
        let mut places = HashMap::new();
        while file.stream_position()? < end {
            let [dimensions, name_length, storage] = read_numbers(&mut file)?;
            if !(1..=MOST_DIMENSIONS).contains(&dimensions) {
                return Err(damaged("a tensor"));
            }
            let mut values: usize = 1;
            for _ in 0..dimensions {
                let [length] = read_numbers(&mut file)?;
                values = values.saturating_mul(length);
            }
            let name = String::from_utf8_lossy(&read_bytes(&mut file, name_length)?).into_owned();
            let offset = file.stream_position()?;
            let bytes = stored_bytes(storage, values)
                .filter(|&bytes| bytes as u64 <= end.saturating_sub(offset))
                .ok_or_else(|| damaged(&name))?;
            file.seek_relative(bytes as i64)?;
            let place = Place {
                storage,
                values,
                offset,
                bytes,
            };
            places.insert(name, place);
        }
        Ok(Self {
            file: file.into_inner(),
            places,
        })
    }

    pub fn floats(&self, name: &str, values: usize) -> io::Result<Vec<f32>> {
        match self.read(name, values)? {
            (F32, bytes) => Ok(floats(&bytes)),
            (F16, bytes) => {
                let halves = bytes.as_chunks().0.iter();
                Ok(halves
                    .map(|&half| f16::from_le_bytes(half).to_f32())
                    .collect())
            }
            _ => Err(damaged(name)),
        }
    }

    /// The bytes of its [`StoredBlock`]s.
    pub fn blocks(&self, name: &str, values: usize) -> io::Result<Vec<u8>> {
        match self.read(name, values)? {
            (Q8_0, bytes) => Ok(bytes),
            _ => Err(damaged(name)),
        }
    }

    fn read(&self, name: &str, values: usize) -> io::Result<(usize, Vec<u8>)> {
        let place = self.places.get(name).filter(|place| place.values == values);
        let place = place.ok_or_else(|| damaged(name))?;
        let mut bytes = vec![0; place.bytes];
        self.file.read_exact_at(&mut bytes, place.offset)?;
        Ok((place.storage, bytes))
    }
}

/// `None` for a way of storing that no Whisper model uses.
fn stored_bytes(storage: usize, values: usize) -> Option<usize> {
    let (block_values, block_bytes) = match storage {
        F32 => (1, 4),
        F16 => (1, 2),
        // Q4_0, Q4_1, Q5_0 and Q5_1.
        2 => (BLOCK, 18),
        3 => (BLOCK, 20),
        6 => (BLOCK, 22),
        7 => (BLOCK, 24),
        Q8_0 => (BLOCK, size_of::<StoredBlock>()),
        // Q2_K to Q6_K.
        10 => (256, 84),
        11 => (256, 110),
        12 => (256, 144),
        13 => (256, 176),
        14 => (256, 210),
        _ => return None,
    };
    (values / block_values).checked_mul(block_bytes)
}

pub fn damaged(part: &str) -> io::Error {
    io::Error::new(
        io::ErrorKind::InvalidData,
        format!("{part}: missing or damaged"),
    )
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    let words = bytes.as_chunks().0.iter();
    words.map(|&word| f32::from_le_bytes(word)).collect()
}

fn read_stack(file: &mut impl Read) -> io::Result<Stack> {
    let [positions, width, heads, layers] = read_sizes(file)?;
    Ok(Stack {
        positions,
        width,
        heads,
        layers,
    })
}

fn read_sizes<const N: usize>(file: &mut impl Read) -> io::Result<[usize; N]> {
    let sizes = read_numbers(file)?;
    let are_likely = sizes.iter().all(|size| (1..SIZE_LIMIT).contains(size));
    are_likely
        .then_some(sizes)
        .ok_or_else(|| damaged("the sizes"))
}

fn read_numbers<const N: usize>(file: &mut impl Read) -> io::Result<[usize; N]> {
    let mut words = [[0; 4]; N];
    file.read_exact(words.as_flattened_mut())?;
    Ok(words.map(|word| u32::from_le_bytes(word) as usize))
}

/// The length is the file's own claim, so memory is taken only as the bytes arrive.
fn read_bytes(file: &mut impl Read, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if file.take(length as u64).read_to_end(&mut bytes)? < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(bytes)
}
