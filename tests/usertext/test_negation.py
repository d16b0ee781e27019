import pytest

from sumbook.text.tokenize import tokenize
from sumbook.usertext.negation import dropped_negation

DEAL = "Peru and Chile failed to reach a deal on gas, officials said."
CASES = [
    (DEAL, "peru chile to reach deal", True),
    (DEAL, "peru , chile agree on gas", True),
    (DEAL, "peru fails , reaches deal", True),
    (DEAL, "peru fails to reach deal", False),
    (DEAL, "gas talks fail", False),
    (DEAL, "peru and chile , officials say", False),
    ("The mayor won't resign.", "mayor wo resign", True),
    ("The mayor won't resign.", "mayor refuses to resign", False),
    ("The mayor did not, however, resign.", "mayor resigns", True),
    ("The bank has not yet stopped loans.", "bank stops lending", True),
    ("The bank has no plans to cut jobs.", "bank to cut jobs", True),
    ("Roe denied killing her boss.", "roe kills boss", True),
    ("Roe cannot pay and will not sell.", "roe can not pay , sells", True),
    ("Roe was fined for not giving the court old files on the big census.", "census fine", False),
    ("A fire shut the port but did not spread.", "fire shuts port", False),
    ("Roe will not resign, but Poe will resign.", "poe to resign", False),
    ("Acme not only cut jobs but closed a plant.", "acme cuts jobs", False),
    ("Peru and Chile failed on Monday to reach a deal.", "peru chile to reach deal", True),
    ("The bank declined Monday to cut rates.", "bank to cut rates", True),
    ("The index declined on Monday to its lowest level.", "index at lowest level", False),
    ("Acme scrapped plans to build a plant.", "acme to build plant", True),
    ("Acme scrapped plans to build a plant.", "acme scraps plan to build plant", False),
    ("A jury acquitted Roe of murder.", "roe of murder", True),
    ("Peru avoided falling into recession.", "peru falling into recession", True),
    ("The dollar declined to its lowest level.", "dollar at lowest level", False),
]


@pytest.mark.parametrize(("source", "headline", "dropped"), CASES)
def test_a_negated_clause_keeps_its_negation_or_goes(source, headline, dropped):
    assert bool(dropped_negation(tokenize(source), headline.split())) is dropped
