(* An elementary function that is close to erfc, so that `interval` can follow it across a box. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
From Interval Require Import Tactic.
From Claims Require Import Definitions Rules Inequalities Gaussian.
Open Scope R_scope.

Definition odds (x : R) :=
  x * (225675841 / 100000000 + x ^ 2 * (51384981 / 250000000 + x ^ 2 * (- 194197 / 500000000 + x ^ 2 *
    (- 1235497 / 1000000000 + x ^ 2 * (173939 / 1000000000 + x ^ 2 * (- 27953 / 2500000000 + x ^ 2 *
    (280153 / 1000000000000))))))).

Definition error (x : R) := erfc x - 2 * sigmoid (- odds x).

Lemma error_right x : 0 < x -> -1 / 200000 <= error x <= 1 / 200000.
Proof.
  intros X. destruct (Rle_lt_dec x (7 / 2)) as [N | F].
  - destruct (mean_value error (fun t => - 2 / sqrt PI * exp (- t ^ 2) + Derive odds t / (1 + cosh (odds t))) 0 x X)
      as (c & E & C).
    + intros t _. pose proof (exp_pos (odds t)). unfold error, sigmoid, cosh. auto_derive.
      * rewrite Ropp_involutive. repeat split; [eexists; apply erfc_slope | unfold odds; now auto_derive | lra].
      * rewrite (is_derive_unique _ _ _ (erfc_slope _)), (Ropp_involutive (odds t)), (exp_Ropp (odds t)).
        pose proof (sqrt_lt_R0 _ PI_RGT_0). change (fun u => odds u) with odds. field. repeat split; nra.
    + assert (error 0 = 0) by (unfold error, odds; rewrite Rmult_0_l, Ropp_0, erfc_0, sigmoid_0; lra).
      assert (B : 0 <= c <= 7 / 2) by lra. set (s := _ + _) in E.
      assert (Rabs s <= 1 / 700000) as S%Rabs_le_between; [| nra].
      unfold s. erewrite is_derive_unique by (unfold odds; auto_derive; [trivial | reflexivity]).
      unfold odds, cosh. clear - B. interval with (i_bisect c, i_taylor c, i_degree 8).
  - pose proof (erfc_right x (Rlt_le _ _ X)). pose proof (sigmoid_pos (- odds x)).
    assert (exp (- x ^ 2) <= 1 / 200000) by (clear - F; interval).
    assert (sigmoid (- odds x) <= 1 / 400000) by (clear - F; unfold sigmoid, odds; interval with (i_bisect x, i_depth 20)).
    unfold error. lra.
Qed.

Lemma near_erfc x : exists d, -1 / 200000 <= d <= 1 / 200000 /\ erfc x = 2 * sigmoid (- odds x) + d.
Proof.
  exists (error x). split; [| unfold error; ring].
  assert (error (- x) = - error x).
  { unfold error. replace (odds (- x)) with (- odds x) by (unfold odds; ring). rewrite erfc_neg, (sigmoid_neg (- _)). ring. }
  pose proof (error_right x). pose proof (error_right (- x)).
  destruct (Req_dec x 0) as [-> |]; [rewrite Ropp_0 in * |]; lra.
Qed.
