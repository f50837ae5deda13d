//! The arguments, and `--help`.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, ValueHint};
use wrlconv::halo::SourceKind;
use wrlconv::{Encoding, Format, LightUnits, Options, Profile, Units, UpAxis, WriteOptions};

use super::strict::Strict;
use super::window;

pub const ADDON_FILE_NAME: &str = "wrlconv.zip";

const EXAMPLES: &str = "\
Examples:
  wrlconv level_errors.wrl              Write level_errors.glb beside it
  wrlconv model.wrl -o model.obj        The extension picks the format
  wrlconv models/ -o out/ --to gltf     Convert a whole tree
  wrlconv - -o - < a.wrl > a.glb        Use pipes
  wrlconv inspect level_errors.wrl      List the problems, each with its fix
  wrlconv check level.JMS               Find a Halo level's problems before Tool runs
  wrlconv watch data/levels             Convert again whenever Tool writes
  wrlconv blender-addon -o wrlconv.zip  Write the extension for Blender

Exit status: 0 if all was converted, 1 if a file failed, 2 for wrong usage.";

/// Converts VRML and Open Inventor to glTF, OBJ, STL, 3MF and VRML 2.0, and explains the error files of Halo's Tool
#[derive(Parser)]
#[command(version, after_help = EXAMPLES, max_term_width = 110)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, arg_required_else_help = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub convert: ConvertArgs,
}

// Describing the arguments of every command would slow each start, which is most of the time for a small file.
#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Describe models, or list the problems in Halo error files
    Inspect(InspectArgs),
    /// Find the problems that Halo 1's Tool would find in a JMS file, without running Tool
    Check(CheckArgs),
    /// Write a repaired copy of a Halo 1 JMS file, and list each change
    Repair(RepairArgs),
    /// Convert each model and check each JMS in a folder whenever it is written, and say what changed
    Watch(WatchArgs),
    /// Write the extension for Blender 4.2 and later, with this program inside
    BlenderAddon(AddonArgs),
    /// Read one file for the Blender extension
    #[command(hide = true)]
    BlenderImport(BlenderArgs),
    /// Print a script that completes wrlconv's arguments in a shell
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
    /// Print the manual page, for `man`
    ManPage,
}

#[derive(Args)]
pub struct InputArgs {
    /// Files, folders to search for .wrl, .wrz, .vrml, .iv and .wrl.gz, or - for standard input
    #[arg(value_name = "INPUT", required_unless_present = "files_from", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// Take more inputs from this list, which has one on each line, or - for standard input
    #[arg(long, value_name = "FILE")]
    pub files_from: Option<PathBuf>,
    /// Leave out the files and folders that match, such as 'drafts' or '*_old.wrl'; may be repeated
    #[arg(long, value_name = "GLOB", value_parser = pattern)]
    pub exclude: Vec<glob::Pattern>,
}

#[derive(Args)]
pub struct ConvertArgs {
    /// A file, a folder to mirror the inputs in, or - for standard output [default: beside each input]
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub input: InputArgs,
    /// Skip each input whose output is up to date
    #[arg(short, long)]
    pub update: bool,
    /// Read the inputs and report as usual, but write nothing
    #[arg(short = 'n', long)]
    pub dry_run: bool,
    /// List the files that each output was made from, for Make and Ninja
    #[arg(long, value_name = "FILE")]
    pub depfile: Option<PathBuf>,
    /// Print each warning of a batch, and not only its code
    #[arg(short, long, conflicts_with = "quiet")]
    pub verbose: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = count)]
    pub jobs: Option<NonZeroUsize>,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Args)]
pub struct InspectArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// Print one line of JSON for each input
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub strict: Strict,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub list: ListArgs,
}

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if nothing would stop the compile, 1 if something would or the file failed, 2 for wrong usage."
)]
#[command(mut_args = narrow_for_check)]
pub struct CheckArgs {
    /// The JMS file of a Halo 1 level or collision model
    #[arg(value_name = "JMS", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// What the file is [default: collision in a folder named physics, otherwise level]
    #[arg(long = "as", value_name = "WHAT", value_parser = one_of(SourceKind::ALL, SourceKind::name), ignore_case = true)]
    pub kind_of_source: Option<SourceKind>,
    /// Also draw the problems into this file, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub list: ListArgs,
}

#[derive(Args)]
#[command(
    after_help = "Exit status: 0 if nothing would stop the compile of the result, 1 if something would or nothing was repaired, 2 for wrong usage."
)]
pub struct RepairArgs {
    /// The JMS file of a Halo 1 level or collision model, which is never changed
    #[arg(value_name = "JMS", value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    /// The repaired file, best in another folder, or - for standard output
    #[arg(short, long, value_name = "FILE", required_unless_present = "dry_run")]
    pub output: Option<PathBuf>,
    /// Also fill wide holes, and recut faces at their rims
    #[arg(long)]
    pub large: bool,
    /// What the file is [default: collision in a folder named physics, otherwise level]
    #[arg(long = "as", value_name = "WHAT", value_parser = one_of(SourceKind::ALL, SourceKind::name), ignore_case = true)]
    pub kind_of_source: Option<SourceKind>,
    /// List the changes and what would be left, but write nothing
    #[arg(short = 'n', long)]
    pub dry_run: bool,
    /// Replace the output if it exists
    #[arg(short, long)]
    pub force: bool,
    /// Print the report as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// The text encoding of the input, such as windows-1252, shift_jis or utf-16le
    #[arg(long, value_name = "LABEL", default_value = "utf-8", value_parser = encoding)]
    pub encoding: &'static Encoding,
}

/// `check` shares its groups of options with the other commands, but some of them mean nothing for a JMS file.
fn narrow_for_check(option: clap::Arg) -> clap::Arg {
    const USED: &str = "file kind_of_source output to force codes json quiet scale units up encoding markers with_level \
        flat_normals triangulate all";
    match option.get_id().as_str() {
        "kind" => option.value_parser(wrlconv::halo::kind_names()).ignore_case(true).hide_possible_values(true),
        id if USED.split(' ').any(|name| name == id) => option,
        _ => option.hide(true).conflicts_with("file"),
    }
}

#[derive(Args)]
#[command(next_help_heading = "Halo")]
pub struct ListArgs {
    /// List every problem of this kind or opening, such as flipped-face or crack, and no others
    #[arg(long, value_name = "KIND")]
    pub kind: Option<String>,
    /// List every problem, and not only the first few of each kind
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
pub struct WatchArgs {
    /// The folder to watch, with all that is in it
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: PathBuf,
    /// A folder to mirror the inputs in [default: beside each input]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub write: WriteArgs,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Args)]
pub struct AddonArgs {
    /// The zip file to write, a folder for it, or - for standard output
    #[arg(short, long, value_name = "PATH", default_value = ADDON_FILE_NAME)]
    pub output: PathBuf,
    /// Replace a file that wrlconv did not write
    #[arg(short, long)]
    pub force: bool,
}

#[derive(Args)]
pub struct BlenderArgs {
    /// A model, an error file or a JMS file
    pub file: PathBuf,
    /// The folder to write into
    #[arg(long, value_name = "DIR")]
    pub into: PathBuf,
    /// The file that keeps the level's earlier problems from one run to the next
    #[arg(long, value_name = "FILE")]
    pub history: PathBuf,
    /// The encoding as a person typed it, so that a mistake is reported in JSON
    #[arg(long, value_name = "LABEL")]
    pub encoding_label: Option<String>,
    /// Also draw Halo problems into model.glb
    #[arg(long)]
    pub objects: bool,
    /// The file was read before, so if it is missing, Tool has deleted it
    #[arg(long)]
    pub reload: bool,
    #[command(flatten)]
    pub read: ReadArgs,
}

#[derive(Args)]
pub struct WriteArgs {
    /// The format to write: glb, gltf, obj, vrml2, stl or 3mf [default: the output's extension, or glb]
    #[arg(long, value_name = "FORMAT", value_parser = one_of(Format::ALL, Format::name), ignore_case = true, hide_possible_values = true)]
    pub to: Option<Format>,
    /// Give flat faces normals in glTF, as game engines need; off keeps them joined in Blender's own importer
    #[arg(long, value_name = "WHEN", default_value = "on", ignore_case = true)]
    flat_normals: Switch,
    /// Write only triangles in OBJ, as some slicers need
    #[arg(long)]
    triangulate: bool,
    /// Replace files that wrlconv did not write, or that were edited since
    #[arg(short, long)]
    pub force: bool,
    #[command(flatten)]
    pub strict: Strict,
    /// Print one line of JSON for each input
    #[arg(long)]
    pub json: bool,
    /// Print only failures
    #[arg(short, long)]
    pub quiet: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reading")]
pub struct ReadArgs {
    /// Whether the input is a plain model or errors from Halo's Tool
    #[arg(long, default_value = "auto")]
    profile: ProfileChoice,
    /// Multiply every length
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = positive, allow_negative_numbers = true)]
    scale: f64,
    /// The input's unit; STL and 3MF are then in millimetres, and the other formats in metres
    #[arg(long, value_name = "UNIT", value_parser = one_of(Units::ALL, Units::name), ignore_case = true)]
    units: Option<Units>,
    /// How bright glTF's lights are: unitless suits web viewers, and physical Blender's own importer
    #[arg(long, default_value = "unitless", ignore_case = true)]
    lights: LightChoice,
    /// The input's up axis: y or z [default: z for Halo, otherwise y]
    #[arg(long, value_name = "AXIS", value_parser = one_of(UpAxis::ALL, UpAxis::name), ignore_case = true, hide_possible_values = true)]
    up: Option<UpAxis>,
    /// How many sides go round a sphere, a cone or a cylinder
    #[arg(long, value_name = "N", default_value_t = Options::default().segments, value_parser = segments)]
    segments: u32,
    /// Keep each shape as an object, where unnamed ones would merge
    #[arg(long)]
    split: bool,
    /// Carry what moves into animations, or convert the model at rest
    #[arg(long, default_value = "on", ignore_case = true)]
    animation: Switch,
    /// The text encoding of the input, such as windows-1252, shift_jis or utf-16le
    #[arg(long, value_name = "LABEL", default_value = "utf-8", value_parser = encoding)]
    encoding: &'static Encoding,
    /// Read textures and inlines anywhere inside this folder [default: the input's folder]
    #[arg(long, value_name = "DIR")]
    asset_root: Option<PathBuf>,
    /// Read this one file although it lies outside that folder; may be repeated
    #[arg(long, value_name = "FILE")]
    allow: Vec<PathBuf>,
    /// Add tubes and locators that make small problems visible
    #[arg(long, default_value = "on", help_heading = "Halo")]
    markers: Switch,
    /// The JMS or ASS file that Tool compiled [default: the one beside the input]
    #[arg(long, value_name = "FILE", help_heading = "Halo")]
    source: Option<PathBuf>,
    /// Add the level from that file, as a see-through mesh
    #[arg(long, help_heading = "Halo")]
    with_level: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ProfileChoice {
    Auto,
    Halo,
    Plain,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LightChoice {
    Unitless,
    Physical,
    Off,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Switch {
    On,
    Off,
}

impl WriteArgs {
    /// The option for lights is among those for reading, since it can also leave them out.
    pub fn options(&self, read: &ReadArgs) -> WriteOptions {
        WriteOptions {
            flat_normals: self.flat_normals == Switch::On,
            triangulate: self.triangulate,
            ..read.write_options()
        }
    }
}

impl ReadArgs {
    /// The options for an input that was found in the folder `searched`, if it was not named itself.
    pub fn options(&self, searched: Option<&std::path::Path>) -> Options {
        Options {
            profile: match self.profile {
                ProfileChoice::Auto => None,
                ProfileChoice::Halo => Some(Profile::Halo),
                ProfileChoice::Plain => Some(Profile::Plain),
            },
            scale: self.scale,
            units: self.units,
            lights: self.lights != LightChoice::Off,
            up: self.up,
            encoding: self.encoding,
            segments: self.segments,
            split: self.split,
            animation: self.animation == Switch::On,
            markers: self.markers == Switch::On,
            source: self.source.clone(),
            with_level: self.with_level,
            asset_root: self.asset_root.as_deref().or(searched).map(Into::into),
            allowed_files: self.allow.clone(),
            ..Options::default()
        }
    }

    pub fn write_options(&self) -> WriteOptions {
        let lights = if self.lights == LightChoice::Physical { LightUnits::Physical } else { LightUnits::Unitless };
        WriteOptions { lights, ..WriteOptions::default() }
    }
}

/// Parses one of the library's enums by its name.
pub fn one_of<T>(choices: &[T], name: fn(T) -> &'static str) -> impl TypedValueParser<Value = T> + use<T>
where
    T: Copy + FromStr<Err = wrlconv::Error> + Send + Sync + 'static,
{
    PossibleValuesParser::new(choices.iter().copied().map(name)).try_map(|name| name.parse::<T>())
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&number: &f64| number > 0.0 && (number as f32).is_normal())
        .ok_or("expected a number above zero")
}

fn segments(text: &str) -> Result<u32, String> {
    let (fewest, most) = Options::SEGMENTS.into_inner();
    let count = text.parse().ok().filter(|count| Options::SEGMENTS.contains(count));
    count.ok_or_else(|| format!("expected a whole number from {fewest} to {most}"))
}

fn encoding(label: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label_no_replacement(label.as_bytes())
        .ok_or("expected the label of an encoding, such as latin1, windows-1251, shift_jis, gbk or utf-16le")
}

/// People write the same folder as `a`, `./a` and `a/`.
fn pattern(text: &str) -> Result<glob::Pattern, glob::PatternError> {
    glob::Pattern::new(text.trim_start_matches("./").trim_end_matches(std::path::is_separator))
}

fn count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number above zero")
}

/// Ends the program as clap does for wrong usage.
pub fn usage_error(message: &str) -> ! {
    exit_with(Cli::command().error(clap::error::ErrorKind::ArgumentConflict, wrlconv::printable(message)))
}

/// Ends the program with clap's message, which may also be the help.
pub fn exit_with(message: clap::Error) -> ! {
    _ = message.print();
    window::keep_open();
    std::process::exit(message.exit_code())
}
