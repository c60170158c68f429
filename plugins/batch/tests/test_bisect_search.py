import itertools

from hypothesis import given
from hypothesis import strategies as st

from gamefeatures_batch.bisecting.search import search, with_requirements

NAMES = [f"mod{number}" for number in range(64)]
SOME = st.sets(st.sampled_from(NAMES[:12]), min_size=1, max_size=3)


def test_one_among_64_takes_at_most_16_trials():
    def trial(on):
        trials.append(on)
        return ["boom"] * (culprit in on)

    for culprit in NAMES:
        trials = []
        assert search(NAMES, {}, trial).culprits == (culprit,)
        assert len(trials) <= 16


@given(SOME, SOME, st.permutations(NAMES[:12]), st.lists(st.tuples(*[st.integers(0, 11)] * 2)))
def test_the_set_is_minimal_and_only_the_same_failure_counts(guilty, noisy, order, links):
    requires = {}
    for low, high in map(sorted, links):
        requires.setdefault(NAMES[high], []).extend([NAMES[low]] * (low != high))

    def trial(on):
        assert on == with_requirements(on, requires)
        return ["always", *(["boom"] if guilty <= on else ["other"] * bool(on & noisy))]

    needed = {each for name in guilty for each in with_requirements([name], requires) - {name}}
    finding = search(order, requires, trial)
    assert (finding.failure, set(finding.culprits)) == ("boom", guilty - needed)


def test_it_blames_nobody_for_what_fails_never_always_or_sometimes():
    def scripted(*outcomes):
        script = itertools.chain(outcomes[:-1], itertools.cycle(outcomes[-1]))
        finding = search(NAMES, {}, lambda on: ["boom"] * next(script))
        assert not finding.culprits
        return finding.verdict

    assert scripted([0]) == "never"
    assert scripted([1]) == "always"
    assert scripted([0, 1]) == scripted([1, 0]) == scripted(1, 1, [0]) == "sometimes"
    assert scripted(1, 1, 0, [1]) == "sometimes"
