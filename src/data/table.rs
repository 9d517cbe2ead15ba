//! Tables of numbers to and from delimited text. The caller decides the dialect.

use csv_core::ReadFieldResult;
use ndarray::{Array2, ArrayView2, Axis};

use crate::numerics::error::require;
use crate::numerics::{Context, Error, Result};

/// A decimal number of more characters is a measurement, and no name.
const SHORT_NAME: usize = 10;

/// Bytes of text that one task parses.
const CHUNK: usize = 1 << 19;
/// The most cells in a table, padding included: 16 GB of numbers.
const MOST_CELLS: usize = 2_000_000_000;

/// The cells of a text, with short records padded.
pub(crate) struct Table {
    /// NaN where a cell is empty or is not a number.
    pub(crate) numbers: Array2<f64>,
    /// Row, column and content of the cells that are not numbers, or are probably names.
    pub(crate) texts: Vec<(usize, usize, String)>,
    /// Per row: its line in the file, from 1, and its number of cells.
    pub(crate) lines: Vec<(usize, usize)>,
}

#[derive(Default)]
struct Part {
    numbers: Vec<f64>,
    texts: Vec<(usize, usize, String)>,
    lines: Vec<(usize, usize)>,
    line_count: usize,
}

/// A space as `separator` stands for any run of spaces.
pub(crate) fn parse(text: &str, separator: u8, decimal: u8, context: Context) -> Result<Table> {
    require(!b"\r\n\"".contains(&separator), "the separator cannot be a quote or a line end")?;
    // A number takes eight bytes, and at worst two in the text. Most take eight or more.
    context.require_memory(text.len() / 3)?;
    let parts =
        context.map(chunks(text.as_bytes()), |chunk| Ok(parse_chunk(chunk, separator, decimal)))?;
    let all_lines = || parts.iter().flat_map(|part| &part.lines);
    let (rows, width) = (all_lines().count(), all_lines().map(|line| line.1).max().unwrap_or(0));
    if rows.saturating_mul(width) > MOST_CELLS.min(64 * text.len() + 4096) {
        return Err(Error::Argument(format!(
            "a table of {rows} rows with up to {width} cells is too large or too ragged: \
             keep only the spectra in the file, or save them as .npy"
        )));
    }
    context.require_memory(rows * (width + 4))?;
    let mut numbers = Array2::zeros((rows, width));
    let (mut rest, mut targets) = (numbers.view_mut(), Vec::new());
    for part in &parts {
        let (own, later) = rest.split_at(Axis(0), part.lines.len());
        targets.push((part, own));
        rest = later;
    }
    context.map(targets, |(part, mut target)| {
        let mut values = part.numbers.as_slice();
        for (row, &(_, cells)) in target.rows_mut().into_iter().zip(&part.lines) {
            let (filled, padding) = row.into_slice().expect("contiguous").split_at_mut(cells);
            filled.copy_from_slice(values.split_off(..cells).expect("one value per cell"));
            padding.fill(f64::NAN);
        }
        Ok(())
    })?;
    let (mut texts, mut lines, mut first_line) = (Vec::new(), Vec::new(), 0);
    for part in parts {
        texts.extend(
            part.texts.into_iter().map(|(row, column, text)| (row + lines.len(), column, text)),
        );
        lines.extend(part.lines.into_iter().map(|(line, cells)| (line + first_line, cells)));
        first_line += part.line_count;
    }
    Ok(Table { numbers, texts, lines })
}

/// Cuts at line ends that are outside quotes.
fn chunks(mut text: &[u8]) -> Vec<&[u8]> {
    let mut chunks = Vec::new();
    while text.len() > CHUNK {
        let (mut end, mut quotes) = (CHUNK, memchr::memchr_iter(b'"', &text[..CHUNK]).count());
        while end < text.len() && (text[end - 1] != b'\n' || quotes % 2 == 1) {
            quotes += usize::from(text[end] == b'"');
            end += 1;
        }
        chunks.push(text.split_off(..end).expect("within the text"));
    }
    chunks.push(text);
    chunks
}

/// Plain numbers, which are nearly all cells, are read in place. The CSV reader takes the rest.
fn parse_chunk(mut text: &[u8], separator: u8, decimal: u8) -> Part {
    let mut reader = csv_core::ReaderBuilder::new().delimiter(separator).build();
    let (mut part, mut buffer, mut scratch) = (Part::default(), vec![0; 64], Vec::new());
    part.numbers.reserve(text.len() / 6);
    let ends_cell =
        |byte: Option<&u8>| byte.is_none_or(|&b| b == separator || b == b'\n' || b == b'\r');
    while !text.is_empty() {
        let (first, line) = (part.numbers.len(), part.line_count + 1);
        let mut last =
            matches!(text[0], b'\r' | b'\n').then(|| text.split_off_first().copied()).flatten();
        while last.is_none_or(|byte| byte == separator) {
            let column = part.numbers.len() - first;
            let plain = (decimal == b'.' && column > 0)
                .then(|| fast_float2::parse_partial::<f64, _>(text).ok());
            if let Some(Some((value, length))) = plain
                && ends_cell(text.get(length))
            {
                part.numbers.push(value);
                text = &text[length..];
            } else if ends_cell(text.first()) {
                part.numbers.extend((separator != b' ').then_some(f64::NAN));
            } else {
                let (cell, length) = read_cell(&mut reader, text, &mut buffer);
                part.line_count += memchr::memchr_iter(b'\n', &text[..length]).count();
                text = &text[length..];
                let value = number(cell, decimal, &mut scratch);
                if !cell.is_empty() && (value.is_none() || (column == 0 && is_name(cell, decimal)))
                {
                    part.texts.push((
                        part.lines.len(),
                        column,
                        String::from_utf8_lossy(cell).into_owned(),
                    ));
                }
                part.numbers.push(value.unwrap_or(f64::NAN));
            }
            last = Some(text.split_off_first().copied().unwrap_or(b'\n'));
        }
        part.line_count += usize::from(last == Some(b'\n') || text.first() != Some(&b'\n'));
        if part.numbers.len() > first {
            part.lines.push((line, part.numbers.len() - first));
        }
    }
    part
}

/// One cell, unquoted and trimmed, and the number of bytes before whatever ends it.
fn read_cell<'b>(
    reader: &mut csv_core::Reader,
    text: &[u8],
    buffer: &'b mut Vec<u8>,
) -> (&'b [u8], usize) {
    reader.reset();
    let (mut read, mut written) = (0, 0);
    loop {
        let (result, taken, given) = reader.read_field(&text[read..], &mut buffer[written..]);
        (read, written) = (read + taken, written + given);
        match result {
            ReadFieldResult::OutputFull => buffer.resize(2 * buffer.len(), 0),
            ReadFieldResult::Field { .. } => {
                return (buffer[..written].trim_ascii(), read.saturating_sub(1));
            }
            _ => return (buffer[..written].trim_ascii(), read),
        }
    }
}

/// A sample named 007 or 1E3 keeps its name.
fn is_name(cell: &[u8], decimal: u8) -> bool {
    if cell.contains(&decimal) {
        // 1.10 is another name than 1.1.
        return cell.len() <= SHORT_NAME && cell.ends_with(b"0");
    }
    cell[0] == b'0' || cell.len() > 15 || cell.iter().any(u8::is_ascii_alphabetic)
}

fn number(cell: &[u8], decimal: u8, scratch: &mut Vec<u8>) -> Option<f64> {
    if decimal == b'.' {
        return fast_float2::parse(cell).ok();
    }
    // Swapped, so that a point, which may group thousands here, makes the cell text.
    scratch.clear();
    scratch.extend(cell.iter().map(|&byte| match byte {
        b'.' => decimal,
        byte if byte == decimal => b'.',
        byte => byte,
    }));
    fast_float2::parse(&scratch).ok()
}

/// CSV in which each row of `numbers` follows its `labels`. Numbers read back exactly.
pub(crate) fn format(
    header: &[String],
    labels: &[Vec<String>],
    numbers: ArrayView2<f64>,
) -> Result<Vec<u8>> {
    Context::SERIAL.require_memory(6 * numbers.len())?;
    let write = || -> csv::Result<Vec<u8>> {
        let mut text = Vec::with_capacity(22 * numbers.len());
        let (mut writer, mut digits) = (csv::Writer::from_writer(&mut text), ryu::Buffer::new());
        writer.write_record(header)?;
        for (index, row) in numbers.rows().into_iter().enumerate() {
            for column in labels {
                writer.write_field(column.get(index).map_or("", String::as_str))?;
            }
            for &value in row {
                writer.write_field(if value.is_nan() { "" } else { digits.format(value) })?;
            }
            writer.write_record(None::<&[u8]>)?;
        }
        writer.flush()?;
        drop(writer);
        Ok(text)
    };
    write().map_err(|error| Error::Argument(error.to_string()))
}
