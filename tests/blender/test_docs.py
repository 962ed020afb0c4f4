import re

import pytest
from checkout import ROOT

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/scripting.md").read_text("utf-8"), re.S)


@pytest.mark.parametrize("number", range(2))
def test_the_scripting_examples_run(number):
    assert "assert " in EXAMPLES[number]
    exec(EXAMPLES[number], {})
