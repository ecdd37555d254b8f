//! The LaTeX commands and environments that need no code of their own.

use judge_core::text::is_among;

/// These only change the layout, so leaving them out loses nothing. Any `{...}` after one is text.
const LAYOUT: &str = "noindent indent centering raggedright raggedleft hline toprule midrule \
    bottomrule smallskip medskip bigskip newpage clearpage pagebreak nopagebreak hfill vfill hfil \
    tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge rm sf sc normalfont \
    rmfamily sffamily scshape upshape mdseries textrm textsf textsc textup textnormal text mbox \
    hbox fbox makebox framebox centerline relax protect xspace nobreak allowbreak sloppy maketitle \
    leavevmode null strut fi else iftrue subfigure subfloat bigbreak medbreak smallbreak \
    footnotemark ignorespaces unskip displaystyle hrule hrulefill endhead ExplSyntaxOff pause \
    problemtitle solvestats - / @ !";

/// Commands whose first arguments are not text, and how many those are.
const WITH_SETTINGS: [(&str, usize); 5] = [
    ("problemname label vspace hspace cline cmidrule href color textcolor colorbox cellcolor", 1),
    ("rowcolor scalebox raisebox parbox rotatebox phantom pagestyle thispagestyle usepackage", 1),
    ("usetikzlibrary tikzset lstset captionsetup selectlanguage graphicspath foreignlanguage", 1),
    ("frametitle", 1),
    ("setlength addtolength setcounter resizebox multirow rule fontsize", 2),
];

const SYMBOLS: &str = "ldots … dots … textellipsis … textbackslash \\ textasciitilde ~ \
    textasciicircum ^ textasciigrave ` textless < textgreater > textbar | textunderscore _ \
    textquotesingle ' textquotedbl \" textquoteleft ‘ textquoteright ’ textquotedblleft “ \
    textquotedblright ” glqq „ grqq “ guillemotleft « guillemotright » textendash – textemdash — \
    textdegree ° textbullet • textdollar $ texttimes × textvisiblespace ␣ euro € texteuro € \
    pounds £ copyright © textcopyright © textregistered ® texttrademark ™ checkmark ✓ S § P ¶ \
    dag † slash / ss ß aa å AA Å ae æ AE Æ oe œ OE Œ o ø O Ø l ł L Ł i ı th þ TH Þ dh ð DH Ð \
    LaTeX LaTeX TeX TeX % % $ $ & & # # _ _ { { } }";

const ACCENTS: &str = "` \u{300} ' \u{301} ^ \u{302} ~ \u{303} = \u{304} u \u{306} . \u{307} \
    \" \u{308} r \u{30a} H \u{30b} v \u{30c} c \u{327} k \u{328}";

/// Commands whose argument gets an element, and declarations that give one to the rest of a group.
const STYLES: &str = "textbf strong emph em textit em textsl em underline u uline u sout s \
    texttt code t code url code textsuperscript sup textsubscript sub enquote q";
const DECLARATIONS: &str =
    "bf strong bfseries strong it em itshape em em em sl em tt code ttfamily code";

/// Their content is ordinary text.
pub const PLAIN_ENVIRONMENTS: &str = "document problem center flushleft flushright figure table \
    wrapfigure wraptable minipage subfigure multicols samepage small footnotesize large sloppypar \
    otherlanguage columns";
/// Their content is a program that draws.
pub const DRAWINGS: &str = "tikzpicture picture pspicture asy circuitikz tikzcd forest";

/// `table` has names and values in turn.
fn look_up(table: &'static str, name: &str) -> Option<&'static str> {
    let mut words = table.split(' ');
    std::iter::from_fn(|| words.next().zip(words.next())).find(|it| it.0 == name).map(|it| it.1)
}

pub enum Command {
    /// With the number of its arguments to drop.
    Layout(usize),
    Symbol(&'static str),
    /// With its combining character.
    Accent(&'static str),
    /// These two have an element's name.
    Style(&'static str),
    Declaration(&'static str),
}

pub fn command(name: &str) -> Option<Command> {
    let settings = WITH_SETTINGS.iter().find(|(names, _)| is_among(names, name));
    (look_up(STYLES, name).map(Command::Style))
        .or_else(|| look_up(DECLARATIONS, name).map(Command::Declaration))
        .or_else(|| look_up(SYMBOLS, name).map(Command::Symbol))
        .or_else(|| look_up(ACCENTS, name).map(Command::Accent))
        .or_else(|| is_among(LAYOUT, name).then_some(Command::Layout(0)))
        .or(settings.map(|&(_, count)| Command::Layout(count)))
}
