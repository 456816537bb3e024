"""Apart from the others, since it runs under TSan too."""

import unittest

from layer_harness import RACY_BY_CONSTANT, LayerTest


class Threads(LayerTest):
    def test_eight_threads_make_pipelines_on_three_instances(self) -> None:
        racy = self.shader("a.comp", RACY_BY_CONSTANT)
        for flags in [], ["--optimize", "--wait"]:
            text = self.run_steps(flags, "messenger", "module-name=cells", "pipeline-name=sum", f"threads={racy},{racy}", status=1)
            self.assertEqual((self.report["run"]["shaders"], len(self.report["entryPoints"]), self.rules()), (96, 4, ["data-race"]))
            self.assertNotIn("Sanitizer", text)
        self.assertEqual((self.report["run"]["optimized"], text.count("messenger: error")), (96, 3))


unittest.main()
