#!/usr/bin/env python3
"""Generates the English-German demo corpus from a small model-written grammar. See README.md."""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

T = TypeVar("T")
SPLITS = {"test": 200, "valid": 200, "train": 5000}

MASCULINE, FEMININE, NEUTER, PLURAL = range(4)
NOMINATIVE, ACCUSATIVE, DATIVE = range(3)
# By case, then by gender or PLURAL.
DEFINITE = (("der", "die", "das", "die"), ("den", "die", "das", "die"), ("dem", "der", "dem", "den"))
STRONG = (("er", "e", "es", "e"), ("en", "e", "es", "e"), ("em", "er", "em", "en"))
WEAK = (("e", "e", "e", "en"), ("en", "e", "e", "en"), ("en", "en", "en", "en"))
AFTER_EIN = (("", "e", "", "e"), ("en", "e", "", "e"), ("em", "er", "em", "en"))


class Pair(NamedTuple):
    en: str
    de: str


class Noun(NamedTuple):
    en: str
    en_plural: str
    de: str
    de_plural: str
    gender: int
    weak: bool = False  # looks like its plural outside the nominative


class Kind(NamedTuple):
    nouns: Sequence[Noun]
    adjectives: Sequence[Pair]


class Verb(NamedTuple):
    en: str
    en_singular: str
    en_past: str
    de: str
    de_singular: str
    de_participle: str  # without the particle; all of these take "haben"
    takes: str
    particle: str = ""


def pairs(text: str) -> list[Pair]:
    return [Pair(*entry.split(":")) for entry in text.split()]


PEOPLE = Kind(
    [
        Noun("man", "men", "Mann", "Männer", MASCULINE),
        Noun("teacher", "teachers", "Lehrer", "Lehrer", MASCULINE),
        Noun("doctor", "doctors", "Arzt", "Ärzte", MASCULINE),
        Noun("friend", "friends", "Freund", "Freunde", MASCULINE),
        Noun("boy", "boys", "Junge", "Jungen", MASCULINE, weak=True),
        Noun("student", "students", "Student", "Studenten", MASCULINE, weak=True),
        Noun("woman", "women", "Frau", "Frauen", FEMININE),
        Noun("sister", "sisters", "Schwester", "Schwestern", FEMININE),
        Noun("aunt", "aunts", "Tante", "Tanten", FEMININE),
        Noun("daughter", "daughters", "Tochter", "Töchter", FEMININE),
        Noun("child", "children", "Kind", "Kinder", NEUTER),
        Noun("girl", "girls", "Mädchen", "Mädchen", NEUTER),
    ],
    pairs("young:jung old:alt tired:müd clever:klug friendly:freundlich sad:traurig"),
)
THINGS = Kind(
    [
        Noun("table", "tables", "Tisch", "Tische", MASCULINE),
        Noun("ball", "balls", "Ball", "Bälle", MASCULINE),
        Noun("coat", "coats", "Mantel", "Mäntel", MASCULINE),
        Noun("lamp", "lamps", "Lampe", "Lampen", FEMININE),
        Noun("bag", "bags", "Tasche", "Taschen", FEMININE),
        Noun("bottle", "bottles", "Flasche", "Flaschen", FEMININE),
        Noun("book", "books", "Buch", "Bücher", NEUTER),
        Noun("car", "cars", "Auto", "Autos", NEUTER),
        Noun("picture", "pictures", "Bild", "Bilder", NEUTER),
    ],
    pairs("new:neu old:alt red:rot green:grün small:klein big:groß"),
)
PLACES = Kind(
    [
        Noun("garden", "gardens", "Garten", "Gärten", MASCULINE),
        Noun("park", "parks", "Park", "Parks", MASCULINE),
        Noun("kitchen", "kitchens", "Küche", "Küchen", FEMININE),
        Noun("city", "cities", "Stadt", "Städte", FEMININE),
        Noun("house", "houses", "Haus", "Häuser", NEUTER),
        Noun("village", "villages", "Dorf", "Dörfer", NEUTER),
    ],
    pairs("old:alt small:klein big:groß quiet:ruhig"),
)
VERBS = [
    Verb("sleep", "sleeps", "slept", "schlafen", "schläft", "geschlafen", "place"),
    Verb("work", "works", "worked", "arbeiten", "arbeitet", "gearbeitet", "place"),
    Verb("sing", "sings", "sang", "singen", "singt", "gesungen", "place"),
    Verb("wait", "waits", "waited", "warten", "wartet", "gewartet", "place"),
    Verb("see", "sees", "saw", "sehen", "sieht", "gesehen", "person"),
    Verb("visit", "visits", "visited", "besuchen", "besucht", "besucht", "person"),
    Verb("call", "calls", "called", "rufen", "ruft", "gerufen", "person", particle="an"),
    Verb("invite", "invites", "invited", "laden", "lädt", "geladen", "person", particle="ein"),
    Verb("help", "helps", "helped", "helfen", "hilft", "geholfen", "dative"),
    Verb("thank", "thanks", "thanked", "danken", "dankt", "gedankt", "dative"),
    Verb("buy", "buys", "bought", "kaufen", "kauft", "gekauft", "thing"),
    Verb("sell", "sells", "sold", "verkaufen", "verkauft", "verkauft", "thing"),
    Verb("find", "finds", "found", "finden", "findet", "gefunden", "thing"),
    Verb("choose", "chooses", "chose", "wählen", "wählt", "gewählt", "thing", particle="aus"),
    Verb("give", "gives", "gave", "geben", "gibt", "gegeben", "both"),
    Verb("show", "shows", "showed", "zeigen", "zeigt", "gezeigt", "both"),
]
PRONOUNS = [(Pair("he", "er"), False), (Pair("she", "sie"), False), (Pair("we", "wir"), True)]
SINGULAR_DETERMINERS = pairs("the:d the:d a:ein a:ein this:dies my:mein our:unser")
PLURAL_DETERMINERS = pairs("the:d the:d these:dies my:mein our:unser two:zwei three:drei")
# The German finite verb, singular and plural. The English simple past becomes the German perfect.
AUXILIARIES = {
    "past": ("hat", "haben"),
    "will": ("wird", "werden"),
    "can": ("kann", "können"),
    "must": ("muss", "müssen"),
}
TENSES = ["present", "present", "past", "past", "will", "can", "must"]
ADVERBS = {
    "present": pairs("today:heute sometimes:manchmal now:jetzt"),
    "past": pairs("today:heute yesterday:gestern"),
    "will": pairs("tomorrow:morgen perhaps:vielleicht"),
    "can": pairs("today:heute now:jetzt perhaps:vielleicht"),
    "must": pairs("today:heute tomorrow:morgen sometimes:manchmal"),
}
OPENERS = [Pair("I know", "ich weiß"), Pair("we believe", "wir glauben"), Pair("she says", "sie sagt")]


def join(*words: str) -> str:
    return " ".join(word for word in words if word)


def german_phrase(determiner: str, adjective: str, noun: Noun, plural: bool, case: int) -> str:
    """`determiner` and `adjective` are stems. The adjective shows the case wherever the determiner does not."""
    column = PLURAL if plural else noun.gender
    if determiner == "d":
        article = DEFINITE[case][column]
    elif determiner in ("zwei", "drei"):
        article = determiner
    else:
        article = determiner + (STRONG if determiner == "dies" else AFTER_EIN)[case][column]
    ending = (STRONG if article == determiner else WEAK)[case][column]
    word = noun.de_plural if plural or (noun.weak and case != NOMINATIVE) else noun.de
    if plural and case == DATIVE and word[-1] not in "ns":
        word += "n"
    return join(article, adjective and adjective + ending, word)


class Clause(NamedTuple):
    subject: Pair
    plural: bool
    verb: Verb
    tense: str
    rest: Pair

    def english(self) -> str:
        present = self.verb.en if self.plural else self.verb.en_singular
        verb = {"present": present, "past": self.verb.en_past}.get(self.tense, join(self.tense, self.verb.en))
        return join(self.subject.en, verb, self.rest.en)

    def english_question(self) -> str:
        auxiliary = {"present": "do" if self.plural else "does", "past": "did"}.get(self.tense, self.tense)
        return join(auxiliary, self.subject.en, self.verb.en, self.rest.en)

    def german_verb(self) -> tuple[str, str]:
        """The finite verb, and what closes a main clause."""
        if self.tense == "present":
            return self.verb.de if self.plural else self.verb.de_singular, self.verb.particle
        closing = self.verb.de_participle if self.tense == "past" else self.verb.de
        return AUXILIARIES[self.tense][self.plural], self.verb.particle + closing

    def german(self) -> str:
        finite, closing = self.german_verb()
        return join(self.subject.de, finite, self.rest.de, closing)

    def german_inverted(self) -> str:
        finite, closing = self.german_verb()
        return join(finite, self.subject.de, self.rest.de, closing)

    def german_subordinate(self) -> str:
        finite, closing = self.german_verb()
        verbs = closing + finite if self.tense == "present" else join(closing, finite)
        return join(self.subject.de, self.rest.de, verbs)


class Grammar:
    def __init__(self, seed: int) -> None:
        # Python promises the same sequence in every version for random() alone.
        self.uniform = random.Random(seed).random

    def pick(self, choices: Sequence[T]) -> T:
        return choices[int(self.uniform() * len(choices))]

    def phrase(self, kind: Kind, case: int, plural: bool) -> Pair:
        noun = self.pick(kind.nouns)
        determiner = self.pick(PLURAL_DETERMINERS if plural else SINGULAR_DETERMINERS)
        adjective = self.pick(kind.adjectives) if self.uniform() < 0.4 else Pair("", "")
        words = join(adjective.en, noun.en_plural if plural else noun.en)
        article = "an" if determiner.en == "a" and words[0] in "aeiou" else determiner.en
        return Pair(join(article, words), german_phrase(determiner.de, adjective.de, noun, plural, case))

    def complement(self, takes: str) -> Pair:
        plural = self.uniform() < 0.3
        if takes == "place":
            place = self.phrase(PLACES, DATIVE, plural)
            return Pair(f"in {place.en}", f"in {place.de}".replace("in dem ", "im "))
        if takes == "both":
            thing, person = self.complement("thing"), self.complement("dative")
            return Pair(f"{thing.en} to {person.en}", join(person.de, thing.de))
        return self.phrase(THINGS if takes == "thing" else PEOPLE, DATIVE if takes == "dative" else ACCUSATIVE, plural)

    def clause(self, tense: str, pronoun_share: float = 0.15) -> Clause:
        if self.uniform() < pronoun_share:
            subject, plural = self.pick(PRONOUNS)
        else:
            plural = self.uniform() < 0.3
            subject = self.phrase(PEOPLE, NOMINATIVE, plural)
        verb = self.pick(VERBS)
        return Clause(subject, plural, verb, tense, self.complement(verb.takes))

    def statement(self) -> Pair:
        clause = self.clause(self.pick(TENSES))
        return Pair(f"{clause.english()}.", f"{clause.german()}.")

    def adverb_first(self) -> Pair:
        clause = self.clause(self.pick(TENSES))
        adverb = self.pick(ADVERBS[clause.tense])
        return Pair(f"{adverb.en} {clause.english()}.", f"{adverb.de} {clause.german_inverted()}.")

    def question(self) -> Pair:
        clause = self.clause(self.pick(TENSES))
        return Pair(f"{clause.english_question()}?", f"{clause.german_inverted()}?")

    def report(self) -> Pair:
        opener, clause = self.pick(OPENERS), self.clause(self.pick(TENSES))
        return Pair(f"{opener.en} that {clause.english()}.", f"{opener.de}, dass {clause.german_subordinate()}.")

    def two_clauses(self) -> Pair:
        if self.uniform() < 0.5:
            main, cause = self.clause(self.pick(TENSES), 0.6), self.clause("past", 0.6)
            english = f"{main.english()} because {cause.english()}."
            return Pair(english, f"{main.german()}, weil {cause.german_subordinate()}.")
        condition, main = self.clause("present", 0.6), self.clause(self.pick(["will", "can", "must"]), 0.6)
        english = f"if {condition.english()}, {main.english()}."
        return Pair(english, f"wenn {condition.german_subordinate()}, {main.german_inverted()}.")

    def sentence(self) -> Pair:
        form = self.pick([self.statement, self.adverb_first, self.question, self.report] * 2 + [self.two_clauses])
        return Pair(*(side[0].upper() + side[1:] for side in form()))


def distinct_sentences(seed: int, count: int) -> list[Pair]:
    grammar = Grammar(seed)
    by_source: dict[str, Pair] = {}
    while len(by_source) < count:
        pair = grammar.sentence()
        by_source[pair.en] = pair
    return list(by_source.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "demo", help="the folder to fill")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    remaining = distinct_sentences(arguments.seed, sum(SPLITS.values()))
    for split, count in SPLITS.items():
        chosen, remaining = remaining[:count], remaining[count:]
        for language in Pair._fields:
            text = "".join(getattr(pair, language) + "\n" for pair in chosen)
            (arguments.out / f"{split}.{language}").write_bytes(text.encode())


if __name__ == "__main__":
    main()
