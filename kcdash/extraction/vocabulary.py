"""Words that name no topic in any course, and the cues that tell nouns from verbs."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# What follows one of these is most likely a noun. French, Spanish and German come after English.
ARTICLES = _words("""
    a an the each every any its their your our his her these those
    le la les l un une du des el los las una der das dem den ein eine einen einer
""")
PREPOSITIONS = _words("of in for with by on from about between into using called no de d en con mit von")
# These may stand between an article and its noun.
POINTERS = _words("following given above same other first second two three correct appropriate best most new")
# What follows one of these is most likely a verb.
SUBJECTS = _words("to can cannot will would should must may might could we you they it i not that which who")
# What stands before one of these is most likely a noun.
AFTER_NOUNS = _words("of is are was were has have can should")

FUNCTION_WORDS = ARTICLES | PREPOSITIONS | SUBJECTS | AFTER_NOUNS | _words("""
    above according across after again against all almost along already also although always am among and
    another anything around as at based be because been before behind being below besides best better beyond
    both but did do does doing done down during eg either else enough etc even ever everything except few
    fewer first follow following follows further given had having he hence here him how however ie if
    including instead itself just last later less let like likely many me more most much my myself
    need needed needs neither never new next none nor nothing now off often once only onto or other others
    otherwise out over own per please rather really regarding regardless respectively same several shall she
    shown since so some someone something sometimes still such than them themselves then there therefore
    this though through throughout thus together too toward towards under unless until up upon us use used
    uses versus very via vs well what whatever when whenever where whereas whether while whom whose why
    within without yes yet yourself zero one two three four five six seven eight nine ten second third
    true false correct incorrect right wrong possible appropriate different good bad certain particular
    previous specific various assume choose consider suppose select determine find write identify
    decide enter click check get gets give gives make makes made take takes want wants know say says see
    show shows help helps note try explain describe
    au aux avec ce ces cet cette comme comment dans elle elles est et être il ils je leur mais mon ne nous
    ou où par pas plus pour qu que quel quelle quelles quels qui quoi sa se ses sont suivant suivante
    suivantes suivants sur tu votre vous vrai faux choisissez complétez écoutez
    al como cuál cuáles del es esta este las lo para por qué se siguiente siguientes su sus verdadero falso
    auf aus bei die für ist nicht oder sich sie sind und welche welcher welches wie wird zu
""")  # fmt: skip

# These are fine inside a term ("worked example", "return value") but say nothing alone.
VAGUE_NOUNS = _words("""
    amount approach aspect case change concept content course day description detail end fact form goal idea
    information instance issue item kind lesson level line list name number order part people person piece
    place point problem process purpose reason result role sentence situation step student term text thing
    time topic total type unit value version way word work year example exercise answer response task
    expression solution input output times general nearest tenth hundredth hundred thousand percent
    inch foot feet mile meter centimeter ounce pound gallon degree hour minute
    dollar cent gram liter
""")
# A term that holds one of these is about the test, not the subject.
TEST_WORDS = _words("question statement option choice blank figure picture hint quiz scenario")

# What a formula is to be put through.
OPERATIONS = {
    "add": "Adding",
    "convert": "Converting",
    "differentiate": "Differentiating",
    "divide": "Dividing",
    "evaluate": "Evaluating",
    "expand": "Expanding",
    "factor": "Factoring",
    "graph": "Graphing",
    "integrate": "Integrating",
    "multiply": "Multiplying",
    "prove": "Proving",
    "simplify": "Simplifying",
    "solve": "Solving",
    "subtract": "Subtracting",
}

# Embedded, these tell a subject's terms from the props of a story problem.
SCHOLARLY = ("scientific concept", "theory and principle", "formal definition", "method or technique", "rule")
EVERYDAY = (
    "food and drink",
    "family and friends",
    "shop and money",
    "sport and games",
    "car trip",
    "the house",
)
