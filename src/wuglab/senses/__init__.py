"""The sense model: a posterior over partitions, from individual judgments.

It is a weighted stochastic block model (Aicher et al. 2014; Schlechtweg et al. 2021) with an ordinal
observation model per annotator. Relatedness lives on a logit axis whose 0 is the scale's threshold.

- Senses follow a Pitman-Yor process, which expects a few large senses and any number of rare ones.
- Each pair of senses has a level of relatedness. Levels inside a sense are high and levels between senses
  are clearly lower. That is what makes a block a sense: unrelated uses cannot share one.
- A pair deviates from its level by an amount that all its votes share.
- A vote is that value plus logistic noise, cut into points at the annotator's own boundaries (McCullagh
  1980), or, with the annotator's own probability, a random point.
- Each sense has its own distribution over kinds of use (period, and group by machine scores).
- Blocks whose pairs across average a related point of the scale (3 on DURel's) are one sense.

Levels and pair deviations are summed out, and everything else is sampled per word.
"""
