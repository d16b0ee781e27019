"""This chapter's model has a pointer, which is measured as Nallapati's is."""

from sumbook.experiments.studies import nallapati2016

Study = nallapati2016.Study
