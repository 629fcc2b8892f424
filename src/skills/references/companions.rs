//! Files that are opened because they lie beside another with the same name.

use super::index::SkillIndex;
use crate::{file_kinds, paths};

/// An ending, and those of its companions. One with a dot before it follows the whole name.
const FAMILIES: [(&str, &str); 16] = [
    ("shp", "shx dbf prj cpg sbn sbx qix qpj .xml"),
    ("tif tiff png jpg", "tfw pgw jgw wld prj .aux.xml .ovr"),
    ("obj", "mtl"),
    ("onnx", "onnx_data .data .json"),
    ("bam cram", "bai crai .bai .crai .csi"),
    ("fa fasta fna", "dict .fai .amb .ann .bwt .pac .sa"),
    ("gz", ".tbi .csi .gzi .fai"),
    ("bed", "bim fam"),
    ("dic", "aff"),
    ("pfb", "afm pfm"),
    ("hdr", "img"),
    ("mhd", "raw zraw"),
    ("js mjs css", ".map"),
    ("py", "pyi"),
    // The same script for another system.
    ("sh", "ps1 bat cmd"),
    ("ps1", "sh py"),
];

/// The companions of one of a skill's files.
pub fn of<'a>(file: &'a str, skill: &'a SkillIndex) -> impl Iterator<Item = usize> {
    let (stem, ending) = paths::split_extension(file);
    let families = FAMILIES.iter().filter(move |(endings, _)| endings.split(' ').any(|known| known == ending));
    let by_ending = families.flat_map(|(_, companions)| companions.split(' ')).map(move |companion| {
        if companion.starts_with('.') { [file, companion].concat() } else { [stem, companion].join(".") }
    });
    // Whatever names `form_ja.md` seldom spells out `form_en.md` too.
    let in_other_languages = file_kinds::before_language(stem).into_iter().flat_map(move |start| {
        file_kinds::LANGUAGES.split(' ').map(move |language| format!("{start}{language}.{ending}"))
    });
    by_ending
        .chain(in_other_languages)
        .filter(move |name| name != file)
        .filter_map(|name| skill.by_path.get(&name).copied())
}
