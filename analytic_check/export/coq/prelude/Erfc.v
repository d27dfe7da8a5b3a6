(* The tactic `interval` has no erfc, so here is a formula within 3e-7 of it. A referee need not read this. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
From Interval Require Import Tactic.
From Claims Require Import Definitions Rules.
Open Scope R_scope.

(* intervals.py has the same formula. *)
Definition rate (s : R) :=
  13.253877076538 - 690.537516467758 / (s + 64.975431763245) -
  (0.488114871456 * s + 16.888236765053) / ((s + 3.257765482128) ^ 2 + 35.099084441512).
Definition almost_erfc (x : R) := 2 / (1 + exp (x * rate (x ^ 2))).

Definition steepness (t : R) := rate (t ^ 2) + 2 * t ^ 2 * (690.537516467758 / (t ^ 2 + 64.975431763245) ^ 2 -
  (0.488114871456 - (0.488114871456 * t ^ 2 + 16.888236765053) * 2 * (t ^ 2 + 3.257765482128) /
    ((t ^ 2 + 3.257765482128) ^ 2 + 35.099084441512)) / ((t ^ 2 + 3.257765482128) ^ 2 + 35.099084441512)).

Lemma steepness_correct (t : R) : is_derive (fun t => t * rate (t ^ 2)) t (steepness t).
Proof.
  unfold steepness, rate. generalize 13.253877076538 690.537516467758 0.488114871456 16.888236765053 3.257765482128.
  assert (0 < 64.975431763245 /\ 0 < 35.099084441512) as P by lra. revert P. generalize 64.975431763245 35.099084441512.
  intros p q P a b c d e. pose proof (pow2_ge_0 t). pose proof (pow2_ge_0 (t ^ 2 + e)). auto_derive; [| field]; repeat split; lra.
Qed.

Lemma middle (x : R) : 0 < x <= 5 -> Rabs (erfc x - almost_erfc x) <= 28e-8.
Proof.
  intros X. set (g (t : R) := t * rate (t ^ 2)). set (f (t : R) := erfc t - 2 / (1 + exp (g t))).
  assert (D : forall t : R, exists d, is_derive f t d /\ (0 <= t <= 5 -> Rabs d <= 56e-9)).
  { intros t. pose proof (exp_pos (g t)). pose proof (exp_pos (- g t)). pose proof (sqrt_lt_R0 _ PI_RGT_0).
    exists (2 * (steepness t * exp (- g t) - exp (- t ^ 2) * (1 + exp (- g t)) ^ 2 / sqrt PI) / (1 + exp (- g t)) ^ 2). split.
    - pose proof (steepness_correct t : is_derive g t _) as G. pose proof (erfc_slope t) as E. unfold f. clearbody g.
      auto_derive; [repeat split; try (eexists; eassumption); lra |].
      rewrite (is_derive_unique (fun t : R => erfc t) _ _ E), (is_derive_unique (fun t : R => g t) _ _ G), (exp_Ropp (g t)). field. lra.
    - intros T. rewrite Rabs_div, (Rabs_pos_eq (_ ^ 2)) by nra. apply Rle_div_l; [nra |].
      apply Rle_trans with 56e-9; [| nra]. unfold g, steepness, rate. clear - T. interval with (i_taylor t, i_bisect t). }
  destruct (mean_value f (Derive f) 0 x (proj1 X)) as (c & E & C).
  { intros t _. apply Derive_correct. destruct (D t) as (d & H & _). now exists d. }
  destruct (D c) as (d & H%is_derive_unique & B). rewrite H in E. change (f ?t) with (erfc t - almost_erfc t) in E.
  replace (erfc 0 - almost_erfc 0) with 0 in E by (unfold almost_erfc; rewrite erfc_0, Rmult_0_l, exp_0; field).
  rewrite !Rminus_0_r in E. rewrite E, Rabs_mult, (Rabs_pos_eq x) by lra.
  apply Rle_trans with (56e-9 * 5); [| lra]. apply Rmult_le_compat; try lra. apply Rabs_pos.
Qed.

Lemma tail (x : R) : 5 < x -> Rabs (erfc x - almost_erfc x) <= 3e-7.
Proof.
  intros X. pose proof (middle 5 ltac:(lra)) as M%Rabs_le_between. pose proof (erfc_decreasing 5 x ltac:(lra)).
  assert (N : forall t, 5 <= t -> 0 <= almost_erfc t <= 1e-9).
  { intros t T. assert (25 <= t ^ 2) as S by nra. assert (5 <= rate (t ^ 2)).
    { revert S. generalize (t ^ 2). intros s S. unfold rate.
      assert (690.537516467758 / (s + 64.975431763245) <= 7.7) by (apply Rle_div_l; lra).
      assert ((0.488114871456 * s + 16.888236765053) / ((s + 3.257765482128) ^ 2 + 35.099084441512) <= 0.1)
        by (apply Rle_div_l; nra). lra. }
    assert (K : 25 <= t * rate (t ^ 2)) by nra. unfold almost_erfc. revert K. generalize (t * rate (t ^ 2)). clear. intros. interval. }
  assert (D : forall t : R, is_derive (fun t => erfc t - exp (- 5 * t)) t (- 2 / sqrt PI * exp (- t ^ 2) + 5 * exp (- 5 * t))).
  { intros. auto_derive; [eexists; apply erfc_slope | rewrite (is_derive_unique _ _ _ (erfc_slope _)); ring]. }
  destruct (mean_value _ _ 5 x X (fun t _ => D t)) as (c & E & C).
  assert (exp (- c ^ 2) < exp (- 5 * c)) by (apply exp_increasing; nra).
  assert (- 2 <= - 2 / sqrt PI) by interval. pose proof (exp_pos (- c ^ 2)). pose proof (exp_pos (- 5 * x)).
  assert (0 <= - 2 / sqrt PI * exp (- c ^ 2) + 5 * exp (- 5 * c)) by nra. assert (exp (- 5 * 5) <= 1e-9) by interval.
  pose proof (N 5 ltac:(lra)). pose proof (N x ltac:(lra)). apply Rabs_le. nra.
Qed.

Lemma erfc_near x : exists e, - (3e-7) <= e <= 3e-7 /\ erfc x = almost_erfc x + e.
Proof.
  exists (erfc x - almost_erfc x). split; [apply Rabs_le_between | ring].
  assert (K : forall t, 0 < t -> Rabs (erfc t - almost_erfc t) <= 3e-7).
  { intros t T. destruct (Rle_or_lt t 5); [pose proof (middle t); lra | now apply tail]. }
  destruct (Rtotal_order x 0) as [L | [-> | L]]; auto.
  - rewrite <- Rabs_Ropp. replace (- (erfc x - almost_erfc x)) with (erfc (- x) - almost_erfc (- x)); [apply K; lra |].
    unfold almost_erfc. replace ((- x) ^ 2) with (x ^ 2) by ring. rewrite erfc_neg, <- Ropp_mult_distr_l, exp_Ropp.
    pose proof (exp_pos (x * rate (x ^ 2))). field. lra.
  - unfold almost_erfc. rewrite erfc_0, Rmult_0_l, exp_0. interval.
Qed.

Ltac without_erfc :=
  repeat match goal with |- context [erfc ?x] =>
    let e := fresh "error" in let E := fresh in destruct (erfc_near x) as (e & ? & E); rewrite E; clear E end;
  unfold almost_erfc, rate.
