"""Judges a run against expected results or another build. `judging.judge` is the way in.

The code here uses these words:

- A *step* pairs a new frame with the old frame that it stands for. Their difference is the *lag*, and the *leeway* is
  by how many frames a picture may be out of step.
- A *take* plays one build once, and notes its sound and its instructions. From its *bookmarks* a *twin*, a second copy
  of the game, plays any stretch again. A *reel* keeps a take's pictures near the frame that is being compared.
- The new build is first played *unaided*, as it is. That take stays only a little ahead of the comparison.
- A pixel's *dwell* is how long it would have had a colour, had the beam been passing all the time.
- *Strain* is pictures needing an excuse so often that only steering can show it to be true.
- An *appeal* tries *remedies* on a run that has changed: it gives the new build the old one's luck. The *symptom* is
  what the first change looked or sounded like, and a remedy that leaves it is given up.
- *Steering* holds or hurries the new CPU by *slips*, to keep it in step with the old one. In a wait it may cut out or
  fill in a *gap* of whole frames.
"""
