//! Finds rows in the pages of a damaged SQLite file, without trusting its header, schema or tree.
//!
//! SQLite stops at the first fault, and its own recovery is not part of the library. The layout is in
//! <https://www.sqlite.org/fileformat.html>. Whatever is found here must still pass its checksum.

use super::records::Row;
use super::store::PAGE_BYTES;

const TABLE_LEAF: u8 = 13;
const LEAF_HEADER_BYTES: usize = 8;

fn big_endian(bytes: &[u8]) -> usize {
    bytes.iter().fold(0, |number, byte| number << 8 | usize::from(*byte))
}

fn take_varint(bytes: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for _ in 0..8 {
        let byte = *bytes.split_off_first()?;
        number = number << 7 | u64::from(byte & 0x7f);
        if byte < 0x80 {
            return Some(number);
        }
    }
    Some(number << 8 | u64::from(*bytes.split_off_first()?))
}

/// A cell's payload, with the part that spills onto other pages.
fn payload(file: &[u8], cell: &[u8], length: usize) -> Option<Vec<u8>> {
    let (most, least) = (PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 / 255 - 23);
    if length <= most {
        return cell.get(..length).map(Vec::from);
    }
    let local = Some(least + (length - least) % (PAGE_BYTES - 4)).filter(|local| *local <= most).unwrap_or(least);
    let (mut whole, mut next) = (cell.get(..local)?.to_vec(), cell.get(local..local + 4)?);
    while whole.len() < length {
        let page = file.as_chunks::<PAGE_BYTES>().0.get(big_endian(next).checked_sub(1)?)?;
        whole.extend(&page[4..][..(length - whole.len()).min(PAGE_BYTES - 4)]);
        next = &page[..4];
    }
    Some(whole)
}

/// In both formats, a row ends with its checksum and its body.
fn row_in(file: &[u8], mut cell: &[u8]) -> Option<Row> {
    let (length, key) = (take_varint(&mut cell).filter(|length| *length < file.len() as u64)?, take_varint(&mut cell)?);
    let record = payload(file, cell, length as usize)?;
    let mut header = record.get(1..usize::from(*record.first()?))?;
    let types: Vec<u64> = std::iter::from_fn(|| take_varint(&mut header)).collect();
    let &[.., checksum_type, body_type] = types.as_slice() else { return None };
    let body_start = record.len().checked_sub(body_type.checked_sub(12)? as usize / 2)?;
    let width = *[0, 1, 2, 3, 4, 6, 8].get(checksum_type as usize)?;
    let bytes = record.get(body_start.checked_sub(width)?..body_start)?;
    let sign = -i64::from(*bytes.first()? >> 7);
    let checksum = bytes.iter().fold(sign, |number, byte| number << 8 | i64::from(*byte));
    Some(Row { key: key as i64, checksum, body: record[body_start..].to_vec() })
}

pub fn rows(file: &[u8]) -> Vec<Row> {
    let mut rows = Vec::new();
    // A page whose kind is one bit off may be a leaf, and its count of cells may be wrong too.
    for page in file.chunks(PAGE_BYTES).filter(|page| (page[0] ^ TABLE_LEAF).count_ones() <= 1) {
        let (pointers, _) = page.get(LEAF_HEADER_BYTES..).unwrap_or_default().as_chunks::<2>();
        let pointers = pointers.iter().map(|pointer| big_endian(pointer));
        let mut starts: Vec<usize> = pointers.take_while(|start| *start != 0).collect();
        starts.sort_unstable();
        starts.dedup();
        rows.extend(starts.into_iter().filter_map(|start| row_in(file, page.get(start..)?)));
    }
    rows
}
