//! Where to edit the texts of one field.
//!
//! Most positions of a suite are alike: the same few tokens, over and over. So a position is not drawn
//! from the texts but from their different contexts, which are the nearest thing to the states of a parser
//! that can be seen from outside. Each context keeps a few places, in short texts with telling answers.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use fastrand::Rng;
use indexmap::{IndexMap, IndexSet};

use super::{
    edits::{Edit, Editor, Spot},
    encoding::Encoding,
    hash,
    lines::Lines,
    sweep::{Probe, Sweep},
    tokens::{DIGITS, Token, WORD, tokens},
};

/// How much of a position's surroundings makes its context: from two tokens to the words themselves.
const LEVELS: usize = 3;
/// Places kept for one context.
const MOST_SITES: usize = 4;
/// Tokens of one text, and contexts of one level, that are used.
const MOST_TOKENS: usize = 4096;
const MOST_CONTEXTS: usize = 1 << 16;
/// A context that only longer texts have is drawn less.
const USUAL_LENGTH: f64 = 200.0;
const LONGEST_WORD: usize = 24;
/// A context, or what an edit puts in, is given up once it has cost so many restarts.
const MOST_STRIKES: u32 = 2;

/// A string of an input that edits start from.
pub(super) struct Text {
    pub parent: usize,
    pub pointer: Rc<str>,
    pub content: String,
    pub tokens: Vec<Token>,
    /// Whether its answer is the commonest, as that of a text that is refused.
    is_dull: bool,
}

impl Text {
    pub fn spot(&self, at: usize) -> Spot<'_> {
        Spot { text: &self.content, tokens: &self.tokens, at }
    }
}

#[derive(Clone)]
struct Site {
    text: Rc<Text>,
    at: usize,
    cost: usize,
}

impl Site {
    fn spot(&self) -> Spot<'_> {
        self.text.spot(self.at)
    }
}

#[derive(Default)]
struct Context {
    sites: Vec<Site>,
    tries: u32,
    /// Tries that left the answer as it was, as in a comment or past an earlier fault.
    silent: u32,
    /// Tries with an answer that is neither that nor dull, as nearly all are inside a string literal.
    accepted: u32,
    strikes: u32,
    /// The position of the widest context that this one is part of.
    coarse: usize,
}

/// Where a text comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Seed {
        is_dull: bool,
    },
    /// An accepted edit with what seems to be syntax that the seeds lack.
    Novel,
    /// Any other accepted edit. It brings no new contexts.
    Variant,
}

/// A context, as its level and position.
type Drawn = (usize, usize);

/// What led to an input.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    /// None for an edit of the sweep.
    pub drawn: Option<Drawn>,
    pub probe: Option<Probe>,
    /// The widest context of the place.
    pub coarse: u64,
    pub fine: u64,
    pub piece: u64,
    /// Whether the new text is one line of a seed.
    pub is_line: bool,
    is_dull: bool,
}

pub(super) struct Texts {
    pub encoding: Encoding,
    contexts: [IndexMap<u64, Context>; LEVELS],
    /// By level: the contexts of the seeds, and those that the search has found.
    pools: [[Vec<usize>; 2]; LEVELS],
    /// The widest contexts, by the token before them.
    after: HashMap<(char, char), Vec<usize>>,
    /// Tokens of the seeds, with the number of texts that have each.
    counts: IndexMap<String, usize>,
    common: Vec<usize>,
    shapes: IndexSet<u64>,
    lengths: HashSet<usize>,
    struck: HashMap<u64, u32>,
    lines: Lines,
    pub sweep: Sweep,
}

impl Texts {
    /// Takes the dictionary from `seeds`.
    pub fn new(seeds: &[&str], encoding: Encoding) -> Self {
        let (mut counts, mut shapes) = (IndexMap::<String, usize>::new(), IndexSet::new());
        for text in seeds.iter().filter_map(|text| encoding.decode(text)) {
            let tokens = tokens(&text, encoding);
            shapes.insert(hash(0, tokens.iter().map(|token| token.class as u8)));
            let words = tokens.iter().take(MOST_TOKENS).map(|token| &text[token.range.clone()]);
            for word in words.filter(|word| word.len() <= LONGEST_WORD).collect::<IndexSet<_>>() {
                *counts.entry(word.to_owned()).or_default() += 1;
            }
        }
        // The more texts have a token, the likelier it is to be syntax.
        let weighted = counts.iter().enumerate().flat_map(|(at, (word, count))| {
            let weight = count.isqrt() * if word.starts_with(char::is_alphanumeric) { 1 } else { 4 };
            std::iter::repeat_n(at, weight)
        });
        Self {
            encoding,
            contexts: Default::default(),
            pools: Default::default(),
            after: HashMap::new(),
            common: weighted.collect(),
            counts,
            shapes,
            lengths: seeds.iter().map(|text| text.len()).collect(),
            struck: HashMap::new(),
            lines: Lines::default(),
            sweep: Sweep::default(),
        }
    }

    /// How much there is to explore.
    pub fn size(&self) -> usize {
        self.pools[1][0].len()
    }

    /// Whether the seeds differ so much in shape that the field must have a syntax of its own.
    pub fn is_language(&self) -> bool {
        self.encoding == Encoding::Plain
            && self.shapes.len() >= 8
            && self.counts.values().any(|count| *count >= 4)
    }

    /// Bytes have one if they come in many lengths, as keys and signatures do not.
    pub fn has_syntax(&self) -> bool {
        self.is_language() || (self.encoding != Encoding::Plain && self.lengths.len() >= 8)
    }

    /// Offers the positions of a text to their contexts, and says whether any was taken.
    pub fn offer(
        &mut self,
        parent: usize,
        pointer: &Rc<str>,
        content: String,
        cost: usize,
        standing: Standing,
    ) -> bool {
        let tokens = tokens(&content, self.encoding);
        let text = Rc::new(Text {
            parent,
            pointer: Rc::clone(pointer),
            content,
            tokens,
            is_dull: standing == Standing::Seed { is_dull: true },
        });
        let pool = match standing {
            Standing::Seed { .. } => Some(0),
            Standing::Novel => Some(1),
            Standing::Variant => None,
        };
        if pool.is_some() && !text.is_dull {
            self.sweep.offer(&text, self.encoding, cost);
            if pool == Some(0) && self.encoding == Encoding::Plain {
                self.lines.offer(&text);
            }
        }
        for at in 0..=text.tokens.len().min(MOST_TOKENS) {
            let keys = self.keys(&text, at);
            let coarse = self.contexts[0].get_index_of(&keys[0]).unwrap_or(self.contexts[0].len());
            for (level, key) in keys.into_iter().enumerate() {
                let (contexts, site) =
                    (&mut self.contexts[level], || Site { text: Rc::clone(&text), at, cost });
                if let Some(context) = contexts.get_mut(&key) {
                    context.offer(site(), pool == Some(0));
                } else if let Some(pool) =
                    pool.filter(|_| contexts.len() < MOST_CONTEXTS && coarse < MOST_CONTEXTS)
                {
                    self.pools[level][pool].push(contexts.len());
                    if level == 0 && pool == 0 {
                        self.after.entry(lead(&text.tokens, at)).or_default().push(contexts.len());
                    }
                    contexts.insert(key, Context { sites: vec![site()], coarse, ..Context::default() });
                }
            }
        }
        Rc::strong_count(&text) > 1
    }

    fn keys(&self, text: &Text, at: usize) -> [u64; LEVELS] {
        let token = |step: isize| text.tokens.get(at.wrapping_add_signed(step));
        let class = |step| token(step).map_or(0, |token| token.class as u8);
        let detail =
            |key, step| match token(step).map(|token| (token.class, &text.content[token.range.clone()])) {
                Some((WORD, word)) if self.counts.get(word).is_some_and(|count| *count > 2) => {
                    hash(key, word.bytes())
                }
                Some((DIGITS, digits)) => {
                    hash(key, [digits.len().min(5) as u8, u8::from(digits.starts_with('0'))])
                }
                _ => hash(key, [0]),
            };
        let coarse = hash(0, [lead(&text.tokens, at).0 as u8, class(-1), class(0)]);
        let middle = hash(coarse, [class(-2), class(1)]);
        [coarse, middle, detail(detail(hash(middle, [class(-3)]), -1), 0)]
    }

    fn draw(&self, rng: &mut Rng) -> Option<Drawn> {
        let mut drawn = None;
        for _ in 0..16 {
            let level = [0, 0, 1, 1, 2][rng.usize(..5)];
            let [own, found] = &self.pools[level];
            let pool = if rng.usize(..4 * found.len() + own.len() + 1) < found.len() { found } else { own };
            let at = *rng.choice(pool)?;
            let context = &self.contexts[level][at];
            if context.strikes < MOST_STRIKES {
                drawn = Some((level, at));
                let brevity = (USUAL_LENGTH / context.sites[0].text.content.len() as f64).min(1.0);
                if rng.f64() < brevity * context.strictness() * self.contexts[0][context.coarse].strictness()
                {
                    break;
                }
            }
        }
        drawn
    }

    /// An edit of some text. `input` gives the whole input of a parent.
    pub fn edit<'i>(
        &mut self,
        input: impl Fn(usize) -> &'i str,
        rng: &mut Rng,
    ) -> Option<(Rc<Text>, Edit, Choice)> {
        let line = rng.bool().then(|| self.lines.next()).flatten().map(|(text, edit)| (text, 0, edit, None));
        let is_line = line.is_some();
        let swept = || self.sweep.next(self.encoding, rng);
        let ((text, at, edit, drawn), probe) = match line.or_else(swept) {
            Some((text, at, edit, probe)) => ((text, at, edit, None), probe),
            None => (self.random_edit(input, rng)?, None),
        };
        let ([coarse, _, fine], piece) =
            (self.keys(&text, at), hash(0, edit.with.bytes().take(LONGEST_WORD)));
        let choice = Choice { drawn, probe, coarse, fine, piece, is_line, is_dull: text.is_dull };
        self.struck.get(&piece).is_none_or(|strikes| *strikes < MOST_STRIKES).then_some((text, edit, choice))
    }

    fn random_edit<'i>(
        &self,
        input: impl Fn(usize) -> &'i str,
        rng: &mut Rng,
    ) -> Option<(Rc<Text>, usize, Edit, Option<Drawn>)> {
        let (level, context) = self.draw(rng)?;
        let site = rng.choice(&self.contexts[level][context].sites)?;
        let text = &site.text;
        let mut edit = self.edit_at(site.spot(), input(text.parent), rng)?;
        if rng.u8(..3) == 0 {
            let content = edit.apply(&text.content);
            let tokens = tokens(&content, self.encoding);
            let near = tokens.partition_point(|token| token.range.start < edit.range.start);
            let at = if rng.bool() {
                rng.usize(near.saturating_sub(2)..near + 5)
            } else {
                rng.usize(..=tokens.len())
            };
            let spot = Spot { text: &content, tokens: &tokens, at: at.min(tokens.len()) };
            let with = self.edit_at(spot, input(text.parent), rng)?.apply(&content);
            edit = Edit { range: 0..text.content.len(), with, step: None };
        }
        Some((Rc::clone(text), site.at, edit, Some((level, context))))
    }

    fn edit_at(&self, spot: Spot<'_>, input: &str, rng: &mut Rng) -> Option<Edit> {
        let (level, context) = self.draw(rng)?;
        let any = rng.choice(&self.contexts[level][context].sites)?.spot();
        let alike = self.after.get(&lead(spot.tokens, spot.at)).and_then(|contexts| rng.choice(contexts));
        let alike = alike.and_then(|at| rng.choice(&self.contexts[0][*at].sites)).map_or(any, Site::spot);
        let word =
            rng.choice(&self.common).and_then(|at| self.counts.get_index(*at)).map_or("", |(word, _)| word);
        Editor { spot, encoding: self.encoding, alike, any, word, input }.edit(rng)
    }

    /// Notes how an edit was answered. Returns whether acceptance is rare there, and so a sign of syntax
    /// that the seeds lack; in the middle of a string literal, anything goes.
    pub fn note(&mut self, choice: Choice, is_silent: bool, is_accepted: bool) -> bool {
        let Some((level, at)) = choice.drawn else { return false };
        let coarse = Some((0, self.contexts[level][at].coarse)).filter(|_| level > 0 && !choice.is_dull);
        let mut is_rare = false;
        for (level, at) in [(level, at)].into_iter().chain(coarse) {
            let context = &mut self.contexts[level][at];
            is_rare = (context.accepted + 1) * 3 <= context.tries;
            context.tries += 1;
            context.silent += u32::from(is_silent);
            context.accepted += u32::from(is_accepted);
        }
        is_rare
    }

    /// Notes an edit that cost a restart.
    pub fn strike(&mut self, choice: Choice) {
        if let Some((level, at)) = choice.drawn {
            self.contexts[level][at].strikes += 1;
        }
        *self.struck.entry(choice.piece).or_default() += 1;
    }
}

impl Context {
    /// Roughly the share of edits here that are refused. Where anything goes, there is little to get wrong.
    fn strictness(&self) -> f64 {
        let lax = f64::from(self.silent) + 0.8 * f64::from(self.accepted);
        1.0 - lax / f64::from(self.tries + 1)
    }

    /// A place of a seed is welcome while there is room; any other must be clearly cheaper than one that is there.
    fn offer(&mut self, site: Site, is_seed: bool) {
        let Some(worst) = (0..self.sites.len()).max_by_key(|at| self.sites[*at].cost) else { return };
        let (best, highest) =
            (self.sites.iter().map(|site| site.cost).min().unwrap_or(0), self.sites[worst].cost);
        if site.cost > 2 * best || self.sites.iter().any(|known| Rc::ptr_eq(&known.text, &site.text)) {
            return;
        }
        if is_seed && self.sites.len() < MOST_SITES {
            self.sites.push(site);
        } else if site.cost * if is_seed { 2 } else { 3 } < highest * 2 {
            self.sites[worst] = site;
        }
        let best = self.sites.iter().map(|site| site.cost).min().unwrap_or(0);
        self.sites.retain(|site| site.cost <= 2 * best);
    }
}

/// What is open at a position, and the class of the token before it.
fn lead(tokens: &[Token], at: usize) -> (char, char) {
    let before = tokens.get(at.wrapping_sub(1)).map_or('\n', |token| token.class);
    (tokens.get(at).map_or(' ', |token| token.within), before)
}
