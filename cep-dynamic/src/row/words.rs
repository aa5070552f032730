use super::kinds::Kind;

const INLINE_WORDS: usize = 6;

/// Values without their types. Whoever reads one knows its kind and its first word.
#[derive(Clone, Default)]
pub(crate) struct Row {
    /// The first words need no allocation, and are read without following a pointer.
    inline: [u64; INLINE_WORDS],
    further: Box<[u64]>,
    /// The values of kind `Text`, end to end.
    texts: String,
}

impl Row {
    /// Makes room for `width` words. Their values are arbitrary until they are written.
    pub(crate) fn resize(&mut self, width: usize) {
        const MOST_UNUSED_WORDS: usize = 64;
        let needed = width.saturating_sub(INLINE_WORDS);
        if !(needed..=needed + MOST_UNUSED_WORDS).contains(&self.further.len()) {
            self.further = vec![0; needed].into();
        }
    }

    #[inline(always)]
    pub(crate) fn forget_texts(&mut self) {
        self.texts.clear();
    }

    /// It has to have room for the words, and no text.
    #[inline(always)]
    pub(crate) fn fill(&mut self, words: &[u64], texts: &str) {
        match words.split_first_chunk() {
            Some((first, rest)) => {
                self.inline = *first;
                self.further[..rest.len()].copy_from_slice(rest);
            }
            None => self.inline[..words.len()].copy_from_slice(words),
        }
        self.texts.push_str(texts);
    }

    #[inline(always)]
    pub(crate) fn text_capacity(&self) -> usize {
        self.texts.capacity()
    }

    #[inline(always)]
    pub(crate) fn word(&self, word: usize) -> u64 {
        match self.inline.get(word) {
            Some(&bits) => bits,
            None => self.further[word - INLINE_WORDS],
        }
    }

    #[inline(always)]
    pub(crate) fn set_word(&mut self, word: usize, bits: u64) {
        match self.inline.get_mut(word) {
            Some(inline) => *inline = bits,
            None => self.further[word - INLINE_WORDS] = bits,
        }
    }

    #[inline(always)]
    pub(crate) fn read<K: Kind>(&self, word: usize) -> K::Of<'_> {
        K::decode(|offset| self.word(word + offset), &self.texts)
    }

    /// A value of kind `Text`, without the test that it starts and ends at a character.
    #[inline(always)]
    pub(crate) fn text_bytes(&self, word: usize) -> &[u8] {
        &self.texts.as_bytes()[self.word(word) as usize..self.word(word + 1) as usize]
    }

    /// A value of kind `Text`, which `spell` adds to the others. `None` if that gives none.
    pub(super) fn write_spelled(
        &mut self,
        word: usize,
        spell: impl FnOnce(&mut String) -> Option<()>,
    ) -> Option<()> {
        let start = self.texts.len();
        spell(&mut self.texts)?;
        self.set_word(word, start as u64);
        self.set_word(word + 1, self.texts.len() as u64);
        Some(())
    }

    #[inline(always)]
    pub(super) fn write<K: Kind>(&mut self, word: usize, value: K::Of<'_>) {
        let encoded = K::encode(value, &mut self.texts);
        for (offset, &bits) in encoded[..K::WORDS].iter().enumerate() {
            self.set_word(word + offset, bits);
        }
    }
}
