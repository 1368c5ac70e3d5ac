"""The papers whose methods a report can describe."""

LYU = (
    "Lyu, Marslen-Wilson, Fang and Tyler (2024). Finding structure during incremental speech "
    "comprehension. eLife 89311."
)
LAKRETZ = (
    "Lakretz, Kruszewski, Desbordes, Hupkes, Dehaene and Baroni (2019). The emergence of number "
    "and syntax units in LSTM language models. NAACL."
)
HEWITT = (
    "Hewitt and Manning (2019). A structural probe for finding syntax in word representations. "
    "NAACL."
)
GUGGENMOS = (
    "Guggenmos, Sterzer and Cichy (2018). Multivariate pattern analysis for MEG: a comparison of "
    "dissimilarity measures. NeuroImage 173."
)
MARIS = (
    "Maris and Oostenveld (2007). Nonparametric statistical testing of EEG- and MEG-data. Journal "
    "of Neuroscience Methods 164."
)
NILI = (
    "Nili, Wingfield, Walther, Su, Marslen-Wilson and Kriegeskorte (2014). A toolbox for "
    "representational similarity analysis. PLoS Computational Biology 10."
)
WINKLER = (
    "Winkler, Webster, Vidaurre, Nichols and Smith (2015). Multi-level block permutation. "
    "NeuroImage 123."
)
SMITH = (
    "Smith and Kutas (2015). Regression-based estimation of ERP waveforms: I. The rERP framework. "
    "Psychophysiology 52."
)
CAMERON_2008 = (
    "Cameron, Gelbach and Miller (2008). Bootstrap-based improvements for inference with clustered "
    "errors. Review of Economics and Statistics 90."
)
CAMERON_2011 = (
    "Cameron, Gelbach and Miller (2011). Robust inference with multiway clustering. Journal of "
    "Business and Economic Statistics 29."
)
ALDAY = (
    "Alday (2019). How much baseline correction do we need in ERP research? Extended GLM model can "
    "replace baseline correction while lifting its limits. Psychophysiology 56."
)
OH = (
    "Oh and Schuler (2024). Leading whitespaces of language models' subword vocabulary pose a "
    "confound for calculating word probabilities. EMNLP."
)
PIMENTEL = "Pimentel and Meister (2024). How to compute the probability of a word. EMNLP."
KAUF = "Kauf and Ivanova (2023). A better way to do masked language model scoring. ACL."
SPEER = "Speer (2022). wordfreq, version 3. Zenodo. doi:10.5281/zenodo.7199437."
COUSINEAU = (
    "Cousineau (2005). Confidence intervals in within-subject designs: a simpler solution to "
    "Loftus and Masson's method. Tutorials in Quantitative Methods for Psychology 1."
)
MOREY = (
    "Morey (2008). Confidence intervals from normalized data: a correction to Cousineau (2005). "
    "Tutorials in Quantitative Methods for Psychology 4."
)
ZHANG = (
    "Zhang (2012). An approximate Hotelling T²-test for heteroscedastic one-way MANOVA. Open "
    "Journal of Statistics 2."
)
GAUTHIER = (
    "Gauthier, Hu, Wilcox, Qian and Levy (2020). SyntaxGym: an online platform for targeted "
    "evaluation of language models. ACL."
)
WARSTADT = (
    "Warstadt, Parrish, Liu, Mohananey, Peng, Wang and Bowman (2020). BLiMP: the benchmark of "
    "linguistic minimal pairs for English. TACL 8."
)
NADEAU = "Nadeau and Bengio (2003). Inference for the generalization error. Machine Learning 52."
CROSSE = (
    "Crosse, Di Liberto, Bednar and Lalor (2016). The multivariate temporal response function "
    "(mTRF) toolbox: a MATLAB toolbox for relating neural signals to continuous stimuli. Frontiers "
    "in Human Neuroscience 10."
)
TIMKEY = (
    "Timkey and van Schijndel (2021). All bark and no bite: rogue dimensions in transformer "
    "language models obscure representational quality. EMNLP."
)
