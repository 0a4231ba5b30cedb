import math

from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Phase
from cf_tracker.tracking.models import chance
from cf_tracker.tracking.phases import REASONS, REPORTED, Findings, next_phase, state_of
from cf_tracker.tracking.settings import TrackSettings

log_odds = st.floats(-12, 12)
phases = st.sampled_from(Phase)
findings = st.builds(
    Findings, st.none() | log_odds, st.booleans(), log_odds, st.booleans(), st.floats(0.001, 20)
)
settings = st.builds(
    TrackSettings,
    lose_below=st.floats(0.05, 0.8),
    regain_above=st.floats(0.8, 0.999),
    give_up_after=st.floats(0, 30) | st.just(math.inf),
)


@given(phases, findings, settings)
def test_a_reported_box_has_the_confidence_that_was_asked_for(phase, found, chosen):
    if next_phase(phase, found, chosen) in REPORTED:
        needed = chosen.regain_above if found.on_trial else chosen.lose_below
        assert chance(min(found.belief, found.lead)) >= needed - 1e-9
        assert found.lead > 0


@given(phases, findings, settings, st.floats(0, 5), st.floats(0, 5))
def test_better_evidence_never_ends_a_report(phase, found, chosen, belief, lead):
    if next_phase(phase, found, chosen) in REPORTED:
        better = found._replace(belief=found.belief + belief, lead=found.lead + lead)
        assert next_phase(phase, better, chosen) in REPORTED


@given(findings, settings)
def test_giving_up_is_final(found, chosen):
    assert next_phase(Phase.GIVEN_UP, found, chosen) is Phase.GIVEN_UP


@given(phases, st.floats(0, 20), settings)
def test_every_phase_but_the_reported_ones_has_a_reason(phase, unseen, chosen):
    assert (state_of(phase, unseen, chosen) == "tracking") == (not REASONS[phase])


def test_each_way_out_of_holding_has_its_phase():
    def after(belief, on_trial=False, lead=8.0, covered=False):
        return next_phase(
            Phase.HELD, Findings(belief, on_trial, lead, covered, 0.1), TrackSettings()
        )

    assert after(5) is Phase.HELD
    assert after(5, covered=True) is Phase.CROSSING
    assert after(-1) is Phase.DOUBTED
    assert after(1, on_trial=True) is Phase.ON_TRIAL
    assert after(5, lead=0.0) is Phase.AMBIGUOUS
    assert after(None, covered=True) is Phase.HIDDEN
    assert after(None) is Phase.SEARCHING
