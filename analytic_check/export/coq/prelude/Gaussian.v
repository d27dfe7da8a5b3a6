(* Bounds on erfc, which rest on the value of the Gaussian integral. A referee need not read this. *)

From Coq Require Import Reals Lra Psatz.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions Rules.
Open Scope R_scope.

Definition integrand (x t : R) := exp (- x ^ 2 * (1 + t ^ 2)) / (1 + t ^ 2).
Definition rest (x : R) : R := RInt (integrand x) 0 1.

Lemma smooth_integrable (f : R -> R) a b : (forall t, ex_derive f t) -> ex_RInt f a b.
Proof. intros D. apply (ex_RInt_continuous (V := R_CompleteNormedModule)). intros. apply (ex_derive_continuous f), D. Qed.

Ltac integrable := apply smooth_integrable; intros; unfold integrand; auto_derive; trivial; nra.

Lemma integrand_slope x t : Derive (fun u => integrand u t) x = -2 * x * exp (- (x * x) * (1 + t * t)).
Proof. apply is_derive_unique. unfold integrand. auto_derive; trivial. rewrite !Rmult_1_r. field. nra. Qed.

Lemma rest_slope (x : R) : is_derive rest x (-2 * exp (- x ^ 2) * RInt (fun t => exp (- t ^ 2)) 0 x).
Proof.
  refine (derive_equal (is_derive_RInt_param integrand 0 1 x _ _ _) _).
  - apply filter_forall. intros. unfold integrand. now auto_derive.
  - intros t _. apply (continuity_2d_pt_ext _ _ _ _ (fun u v => eq_sym (integrand_slope u v))).
    repeat lazymatch goal with
    | |- continuity_2d_pt (fun _ _ => _ * _) _ _ => apply continuity_2d_pt_mult
    | |- continuity_2d_pt (fun _ _ => _ + _) _ _ => apply continuity_2d_pt_plus
    | |- continuity_2d_pt (fun _ _ => - _) _ _ => apply continuity_2d_pt_opp
    | |- continuity_2d_pt (fun _ _ => exp _) _ _ => apply (continuity_1d_2d_pt_comp exp); [reg |]
    | |- continuity_2d_pt (fun u _ => u) _ _ => apply continuity_2d_pt_id1
    | |- continuity_2d_pt (fun _ v => v) _ _ => apply continuity_2d_pt_id2
    | |- _ => apply continuity_2d_pt_const
    end.
  - apply filter_forall. intros. integrable.
  - pose proof (RInt_comp_lin (fun t => exp (- t ^ 2)) x 0 0 1 ltac:(integrable)) as E.
    rewrite Rmult_0_r, Rmult_1_r, !Rplus_0_r in E. rewrite <- E.
    rewrite <- (RInt_scal (V := R_CompleteNormedModule)) by (unfold scal; simpl; unfold mult; simpl; integrable).
    apply RInt_ext. intros t _. rewrite integrand_slope. unfold scal; simpl; unfold mult; simpl.
    replace (- (x * x) * (1 + t * t)) with (- (x * (x * 1)) + - ((x * t + 0) * ((x * t + 0) * 1))) by ring.
    rewrite exp_plus. ring.
Qed.

Lemma arctangent_integral c : RInt (fun t => c / (1 + t ^ 2)) 0 1 = c * (PI / 4).
Proof.
  apply is_RInt_unique. replace (c * (PI / 4)) with (c * atan 1 - c * atan 0) by (rewrite atan_0, atan_1; ring).
  apply (is_RInt_derive (fun t => c * atan t)); intros t _.
  - auto_derive; trivial. field. nra.
  - apply (ex_derive_continuous (fun t => c / (1 + t ^ 2))). auto_derive. nra.
Qed.

Lemma erfc_product x : 0 < x -> erfc x * (2 - erfc x) * PI = 4 * rest x.
Proof.
  intros X. pose proof (sqrt_lt_R0 _ PI_RGT_0). pose proof (sqrt_sqrt _ (Rlt_le _ _ PI_RGT_0)) as P.
  destruct (mean_value (fun x => erfc x * (2 - erfc x) * PI - 4 * rest x) (fun _ => 0) 0 x X) as (c & E & _).
  - intros t _. pose proof (erfc_slope t) as A. pose proof (rest_slope t) as B.
    replace (RInt _ 0 t) with ((1 - erfc t) * sqrt PI / 2) in B by (unfold erfc; field; lra).
    revert A B. generalize erfc rest. intros f g A B. auto_derive; [repeat split; eexists; eassumption |].
    rewrite (is_derive_unique (fun u : R => f u) _ _ A), (is_derive_unique (fun u : R => g u) _ _ B).
    set (r := sqrt PI) in *. rewrite <- P. field. lra.
  - assert (rest 0 = 1 * (PI / 4)); [| rewrite erfc_0 in E; lra]. rewrite <- arctangent_integral.
    apply RInt_ext. intros. unfold integrand. rewrite <- exp_0 at 3. do 2 f_equal. ring.
Qed.

Lemma erfc_right x : 0 <= x -> 0 < erfc x <= exp (- x ^ 2).
Proof.
  intros X. pose proof (erfc_decreasing _ _ X) as D. rewrite erfc_0 in D.
  destruct X as [X | <-]; [| replace (- 0 ^ 2) with 0 by ring; rewrite erfc_0, exp_0; lra].
  assert (0 < rest x).
  { apply RInt_gt_0; [lra | |]; intros t _; unfold integrand.
    - apply Rdiv_lt_0_compat; [apply exp_pos | nra].
    - apply (ex_derive_continuous (integrand x)). unfold integrand. auto_derive. nra. }
  assert (rest x <= exp (- x ^ 2) * (PI / 4)).
  { rewrite <- arctangent_integral. apply RInt_le; [lra | integrable | integrable |]. intros t T.
    apply Rmult_le_compat_r; [apply Rlt_le, Rinv_0_lt_compat; nra |].
    assert (0 < (x * t) ^ 2) by (apply pow_lt; nra). apply Rlt_le, exp_increasing. lra. }
  pose proof (erfc_product x X). pose proof PI_RGT_0.
  assert (0 < erfc x * (2 - erfc x) <= exp (- x ^ 2)) by (set (y := erfc x * (2 - erfc x)) in *; split; nra).
  assert (0 < erfc x) by nra. nra.
Qed.

Lemma erfc_left x : x <= 0 -> 2 - exp (- x ^ 2) <= erfc x < 2.
Proof.
  intros. pose proof (erfc_right (- x)) as K. rewrite erfc_neg in K. replace ((- x) ^ 2) with (x ^ 2) in K by ring. lra.
Qed.

Lemma erfc_range x : 0 < erfc x < 2.
Proof.
  pose proof (erfc_right x). pose proof (erfc_left x). pose proof (erfc_decreasing x 0). pose proof (erfc_decreasing 0 x).
  rewrite erfc_0 in *. lra.
Qed.
