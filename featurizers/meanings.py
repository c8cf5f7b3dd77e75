"""What each feature measures, as a phrase that fits into a sentence of advice."""

_SAMPLE = {
    "upo_n": "the share of designs that no other beats, constraints aside",
    "uhv": "the quality of the probe's front, constraints aside",
    "corr_obj": "how much the objectives agree",
    "mean_f": "how many fronts deep the typical design lies",
    "std_f": "how much designs differ in their depth behind the front",
    "max_f": "the number of successive fronts in the probe",
    "skew_f": "how lopsided the depths behind the front are",
    "kurt_f": "how often a design lies unusually far behind the front",
    "skew_avg": "how lopsided the objectives' values are",
    "skew_min": "how rare good values are in the hardest objective",
    "skew_max": "how long the longest tail of bad objective values is",
    "skew_rnge": "how much the objectives differ in lopsidedness",
    "kurt_avg": "how prone the objectives are to extreme values",
    "kurt_min": "how prone the tamest objective is to extreme values",
    "kurt_max": "how prone the wildest objective is to extreme values",
    "kurt_rnge": "how much the objectives differ in their extremes",
    "f_mdl_r2": "how steadily designs improve in one direction",
    "f_range_coeff": "how unequally the variables affect a design's quality",
    "min_cv": "how far the best design is from feasible",
    "skew_cv": "how lopsided the constraint violations are",
    "kurt_cv": "how often a violation is extreme",
    "cv_mdl_r2": "how steadily the violation falls in one direction",
    "cv_range_coeff": "how unequally the variables affect the violation",
    "dist_c_corr": "how steadily the violation grows away from the best designs",
    "fsr": "the share of designs that are feasible",
    "po_n": "the share of designs on the probe's front",
    "hv": "the quality of the probe's front",
    "cpo_upo_n": "the size of the front with constraints against without",
    "hv_uhv_n": "how much of the front's quality the constraints leave",
    "GD_cpo_upo": "how far the constraints push the front back",
    "cover_cpo_upo": "how much of the unconstrained front is feasible",
    "corr_cobj_min": "how strongly an objective pulls against the constraints",
    "corr_cobj_max": "how strongly an objective pulls with the constraints",
    "corr_cf": "how much better designs also violate less",
    "piz_ob_min": "the share of nearly feasible designs that are good in the hardest objective",
    "piz_ob_max": "the share of nearly feasible designs that are good in the easiest objective",
    "piz_f": "the share of designs that are nearly feasible and near the front",
    "ps_dist_max": "how far apart the most different of the best designs are",
    "ps_dist_mean": "how far apart the best designs are",
    "ps_dist_iqr_mean": "how unevenly the best designs are spread",
    "pf_dist_max": "the length of the probe's front",
    "pf_dist_mean": "how far apart the front's points are",
    "pf_dist_iqr_mean": "how unevenly the front's points are spread",
}

_SERIES = {
    "dist_x": "the distance between neighbouring designs",
    "dist_f": "the change in the objectives between neighbours",
    "dist_f_dist_x": "the steepness of the objectives",
    "dist_c": "the change in the violation between neighbours",
    "dist_c_dist_x": "the steepness of the violation",
    "dist_f_c": "the change in all outputs between neighbours",
    "dist_f_c_dist_x": "the steepness of all outputs",
    "ncv": "a design's violation",
    "nncv": "a neighbourhood's mean violation",
    "bncv": "a neighbourhood's least violation",
    "sup": "the share of neighbours that are better",
    "inf": "the share of neighbours that are worse",
    "inc": "the share of neighbours that are neither better nor worse",
    "lnd": "the share of neighbours that are locally best",
    "nfronts": "the number of fronts in a neighbourhood",
    "nuhv": "a neighbourhood's quality without constraints",
    "nhv": "the quality of a neighbourhood's feasible designs",
    "bhv": "the quality of a neighbourhood's best designs",
}

_MODELS = {
    "model_rank": "how well a surrogate model ranks designs by {}",
    "model_error": "a surrogate model's error on {}",
    "monotone": "how well one steady trend explains {}",
}
_OUTPUTS = {
    "f_avg": "the objectives",
    "f_worst": "the hardest objective",
    "g_avg": "the constraints",
    "g_worst": "the hardest constraint",
}

_REDUNDANCY = {
    "kept": "the share of objectives that {} would keep",
    "first": "how much of the trade-off lies along one direction, by {}",
    "components": "the number of directions that the trade-off has, by {}",
    "error": "the variance lost with the objectives that {} would drop",
}

MEANINGS: dict[str, str] = {
    **_SAMPLE,
    **{f"{stem}_avg_rws": phrase for stem, phrase in _SERIES.items()},
    **{f"{stem}_r1_rws": f"how smoothly {phrase} varies along a walk" for stem, phrase in _SERIES.items()},
    "rfbx_rws": "how often a walk crosses the edge of the feasible region",
    **{
        f"{stem}_{kind}": text.format(what)
        for stem, text in _MODELS.items()
        for kind, what in _OUTPUTS.items()
    },
    **{f"lpca_{name}": text.format("L-PCA") for name, text in _REDUNDANCY.items()},
    **{f"nlpca_{name}": text.format("NL-MVU-PCA") for name, text in _REDUNDANCY.items()},
    "active_variables": "the share of variables that matter",
    "plateau_share": "how often an objective repeats a value exactly",
    "tightest_constraint": "the share of designs that meet the tightest constraint",
    "violated_constraints": "the number of constraints that some design breaks",
    "failed_share": "the share of evaluations that failed",
}

UNINFORMATIVE = frozenset({"dist_x_avg_rws", "dist_x_r1_rws"})  # they describe the walk, not the problem
