"""The sense model: a posterior over how related any two uses are, and the senses that are read from it.

It joins a weighted stochastic block model (Aicher et al. 2014; Schlechtweg et al. 2021) with a latent space
(Hoff et al. 2002). docs/sense-model.md has the equations and priors.

- Uses fall into blocks by a Pitman-Yor process. They are finer than senses, and have a mix of periods.
- Each block has a place, and the level of two blocks falls with their distance, on a logit axis.
- A pair deviates from its level by what the texts say, and by an amount that all its votes share.
- A vote is that value plus logistic noise, cut into points at the annotator's own boundaries (McCullagh
  1980), or, with the annotator's own probability, a random point.
- Senses are the groups, by average linkage, whose mean vote reaches a cut.
"""
