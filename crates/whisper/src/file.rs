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

/// Its number for a file whose matrices are all in `Q8_0`.
const EIGHT_BIT_FILE: usize = 2007;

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

/// All that comes before the tensors.
pub struct Header {
    /// With the special tokens.
    pub tokens: usize,
    pub encoder: Stack,
    pub decoder: Stack,
    pub bands: usize,
    pub is_eight_bit: bool,
    pub filters: Vec<f32>,
    pub spellings: Vec<Vec<u8>>,
    rest: BufReader<File>,
}

impl Header {
    pub fn read(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::new(File::open(path)?);
        let [_magic, tokens] = read_numbers(&mut file)?;
        let stack = |[positions, width, heads, layers]: [usize; 4]| Stack {
            positions,
            width,
            heads,
            layers,
        };
        let encoder = stack(read_numbers(&mut file)?);
        let decoder = stack(read_numbers(&mut file)?);
        let [bands, file_type, filter_bands, bins] = read_numbers(&mut file)?;
        if (filter_bands, bins) != (bands, FFT_BINS) {
            return Err(damaged("the mel filters"));
        }
        let filters = floats(&read_bytes(&mut file, bands * bins * 4)?);
        let [spelled] = read_numbers(&mut file)?;
        let mut spellings = Vec::new();
        for _ in 0..spelled {
            let [length] = read_numbers(&mut file)?;
            spellings.push(read_bytes(&mut file, length)?);
        }
        Ok(Self {
            tokens,
            encoder,
            decoder,
            bands,
            is_eight_bit: file_type == EIGHT_BIT_FILE,
            filters,
            spellings,
            rest: file,
        })
    }

    /// Finds the tensors of an 8-bit file, and reads none of them yet.
    pub fn tensors(&mut self) -> io::Result<Tensors> {
        let file = &mut self.rest;
        let end = file.get_ref().metadata()?.len();
        let mut places = HashMap::new();
        while file.stream_position()? < end {
            let [dimensions, name_length, storage] = read_numbers(file)?;
            let mut values: usize = 1;
            for _ in 0..dimensions {
                let [length] = read_numbers(file)?;
                values = values.saturating_mul(length);
            }
            let name = String::from_utf8_lossy(&read_bytes(file, name_length)?).into_owned();
            let bytes = match storage {
                F32 => values.saturating_mul(4),
                F16 => values.saturating_mul(2),
                Q8_0 => (values / BLOCK).saturating_mul(size_of::<StoredBlock>()),
                _ => return Err(damaged(&name)),
            };
            let offset = file.stream_position()?;
            if bytes as u64 > end - offset {
                return Err(damaged(&name));
            }
            file.seek_relative(bytes as i64)?;
            let place = Place {
                storage,
                values,
                offset,
                bytes,
            };
            places.insert(name, place);
        }
        // A header with too few layers would otherwise load, and hear nonsense.
        let in_layers = ENCODER_LAYER_TENSORS * self.encoder.layers
            + DECODER_LAYER_TENSORS * self.decoder.layers;
        if places.len() != in_layers + OTHER_TENSORS {
            return Err(damaged("the layers"));
        }
        let file = file.get_ref().try_clone()?;
        Ok(Tensors { file, places })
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
