(* Lemmas for Taylor coefficients and zeros. No statement depends on them, so a referee need not read this. *)

From Coq Require Import Reals List Lra Lia EnvRing RingMicromega RMicromega.
From Coquelicot Require Import Coquelicot.
From Claims Require Import Definitions Rules.
Open Scope R_scope.

(* If the derivative of each of some functions is a polynomial in them, then so are all derivatives of such a polynomial. *)

Definition polynomial := EnvRing.PExpr Z.
Definition Whole : Z -> polynomial := @EnvRing.PEc Z.
Definition Atom : positive -> polynomial := @EnvRing.PEX Z.
Definition Plus : _ -> _ -> polynomial := @EnvRing.PEadd Z.
Definition Minus : _ -> _ -> polynomial := @EnvRing.PEsub Z.
Definition Times : _ -> _ -> polynomial := @EnvRing.PEmul Z.
Definition Opposite : _ -> polynomial := @EnvRing.PEopp Z.
Definition Power : _ -> _ -> polynomial := @EnvRing.PEpow Z.

Definition atom_of {A} (default : A) (l : list A) (i : positive) := nth (pred (Pos.to_nat i)) l default.
Definition evaluated (ys : list (R -> R)) (t : R) (p : polynomial) :=
  EnvRing.PEeval Rplus Rmult Rminus Ropp IZR N.to_nat pow (fun i => atom_of (fun _ => 0) ys i t) p.
(* Z.mul takes a step for each bit of its first argument. *)
Definition product (a b : Z) := (if Z.abs a <? Z.abs b then a * b else b * a)%Z.

(* p m as a sum of monomials, since the product rule is slow on Horner's form. *)
Fixpoint spread (p m : polynomial) :=
  match p with
  | EnvRing.PEadd a b => Plus (spread a m) (spread b m)
  | EnvRing.PEmul a b => spread a (Times b m)
  | _ => Times p m
  end.
Definition collected (p : polynomial) := denorm (RingMicromega.norm 0%Z 1%Z Z.add product Z.sub Z.opp Zeq_bool p).
Definition normal p := match collected p with EnvRing.PEc c => Whole c | q => spread q (Whole 1) end.

Lemma whole_numbers : SORaddon 0 1 Rplus Rmult Rminus Ropp eq Rle 0%Z 1%Z Z.add product Z.sub Z.opp Zeq_bool Z.leb IZR N.to_nat pow.
Proof.
  split; [destruct R_rm; split; trivial | exact R_power_theory | ..]; intros x y.
  - unfold product. destruct Z.ltb; rewrite mult_IZR; ring.
  - intros. now apply IZR_neq, Zeq_bool_neq.
  - intros. now apply IZR_le, Z.leb_le.
Qed.

Lemma normal_correct ys t p : evaluated ys t (normal p) = evaluated ys t p.
Proof.
  transitivity (evaluated ys t (collected p)).
  - assert (S : forall q m, evaluated ys t (spread q m) = evaluated ys t q * evaluated ys t m).
    { unfold evaluated. induction q; intros m; simpl; rewrite ?IHq1, ?IHq2; simpl; ring. }
    unfold normal. destruct (collected p); [reflexivity | rewrite S; apply Rmult_1_r ..].
  - symmetry. etransitivity; [apply (eval_pol_norm Rsor whole_numbers) | apply (denorm_correct Rsor whole_numbers)].
Qed.

Fixpoint derived (ds : list polynomial) (p : polynomial) :=
  match p with
  | EnvRing.PEc _ | EnvRing.PEpow _ N0 => Whole 0
  | EnvRing.PEX i => atom_of (Whole 0) ds i
  | EnvRing.PEadd a b => Plus (derived ds a) (derived ds b)
  | EnvRing.PEsub a b => Minus (derived ds a) (derived ds b)
  | EnvRing.PEmul a b => Plus (Times (derived ds a) b) (Times a (derived ds b))
  | EnvRing.PEopp a => Opposite (derived ds a)
  | EnvRing.PEpow a n => Times (Times (Whole (Z.of_N n)) (derived ds a)) (Power a (N.pred n))
  end.

Fixpoint obey all s (t : R) (ys : list (R -> R)) ds :=
  match ys, ds with
  | y :: ys, d :: ds => is_derive y t (evaluated all t d / IZR s) /\ obey all s t ys ds
  | nil, nil => True
  | _, _ => False
  end.

Lemma derived_correct ys s (t : R) ds p :
  obey ys s t ys ds -> is_derive (fun t => evaluated ys t p) t (evaluated ys t (derived ds p) / IZR s).
Proof.
  intros H. assert (C : forall c : R, is_derive (fun _ : R => c) t (0 / IZR s)) by (intros; auto_derive; [trivial | lra]).
  induction p as [c | i | a A b B | a A b B | a A b B | a A | a A [| n]].
  1: exact (C (IZR c)).
  6: exact (C 1).
  - unfold evaluated at 1. simpl. unfold Env.nth, atom_of. generalize (pred (Pos.to_nat i)). revert H. generalize ys at 2 3. revert ds.
    intros ds l. revert ds. induction l; intros [| d ds] H [| k]; simpl in *; try tauto; [exact (C 0) .. | now apply IHl].
  - apply (derive_equal (is_derive_plus _ _ _ _ _ A B)). unfold plus, evaluated; simpl. lra.
  - apply (derive_equal (is_derive_minus _ _ _ _ _ A B)). unfold minus, plus, opp, evaluated; simpl. lra.
  - apply (derive_equal (is_derive_mult _ _ _ _ _ A B Rmult_comm)). unfold plus, mult, evaluated; simpl. lra.
  - apply (derive_equal (is_derive_opp _ _ _ A)). unfold opp, evaluated; simpl. lra.
  - apply (derive_equal (is_derive_pow _ (N.to_nat (N.pos n)) _ _ A)).
    rewrite INR_IZR_INZ, N_nat_Z, <- Nnat.N2Nat.inj_pred. unfold evaluated; simpl. lra.
Qed.

Fixpoint repeated ds p k := match k with O => p | S k => normal (derived ds (repeated ds p k)) end.

Fixpoint without (zero : list positive) (p : polynomial) :=
  match p with
  | EnvRing.PEc _ => p
  | EnvRing.PEX i => if existsb (Pos.eqb i) zero then Whole 0 else p
  | EnvRing.PEadd a b => Plus (without zero a) (without zero b)
  | EnvRing.PEsub a b => Minus (without zero a) (without zero b)
  | EnvRing.PEmul a b => Times (without zero a) (without zero b)
  | EnvRing.PEopp a => Opposite (without zero a)
  | EnvRing.PEpow a n => Power (without zero a) n
  end.

Definition vanish ys (x : R) zero := all_of (map (fun i => atom_of (fun _ => 0) ys i x = 0) zero).

Lemma without_correct ys x zero p : vanish ys x zero -> evaluated ys x (without zero p) = evaluated ys x p.
Proof.
  unfold evaluated. intros V. induction p; simpl; try congruence.
  induction zero as [| j]; simpl; trivial. destruct V, (Pos.eqb_spec p j) as [-> |]; simpl; auto.
Qed.

(* The ratios are coefficients k, k + 1, ..., if coefficient k is p / n. *)
Fixpoint agree ds s zero p n k (ratios : list (polynomial * positive)) :=
  match ratios with
  | nil => true
  | (q, m) :: rest =>
      match normal (Minus (Times (without zero p) (Whole (Zpos m))) (Times q (Whole (Zpos n)))), rest with
      | EnvRing.PEc Z0, nil => true
      | EnvRing.PEc Z0, _ => agree ds s zero (normal (derived ds p)) (Pos.of_succ_nat k * (s * n))%positive (S k) rest
      | _, _ => false
      end
  end.

Fixpoint coefficients f ys x k (ratios : list (polynomial * positive)) :=
  match ratios with
  | nil => True
  | (q, m) :: rest => coefficient f x k = evaluated ys x q / IZR (Zpos m) /\ coefficients f ys x (S k) rest
  end.

Lemma positive_nonzero n : IZR (Zpos n) <> 0.
Proof. now apply IZR_neq. Qed.

Theorem by_series f ys ds s p n zero ratios a b x :
  (forall t, a <= t <= b -> f t = evaluated ys t p / IZR (Zpos n) /\ obey ys (Zpos s) t ys ds) ->
  a < x < b -> vanish ys x zero -> agree ds s zero p n O ratios = true -> smooth f x /\ coefficients f ys x O ratios.
Proof.
  intros H X V. set (g k t := / (IZR (Zpos n) * IZR (Zpos s) ^ k) * evaluated ys t (repeated ds p k)).
  pose proof positive_nonzero as P. pose proof (fun k => pow_nonzero _ k (P s)) as Q.
  assert (N : forall t, a < t < b -> locally t (fun t => a < t < b)) by apply (open_and _ _ (open_gt a) (open_lt b)).
  assert (D : forall k t, a < t < b -> (forall t, a < t < b -> Derive_n f k t = g k t) -> is_derive (Derive_n f k) t (g (S k) t)).
  { intros k t T E. apply (is_derive_ext_loc (g k)); [apply (filter_imp _ _ (fun u U => eq_sym (E u U))), N, T |].
    eapply derive_equal; [apply is_derive_scal, derived_correct, H; lra |]. unfold g. simpl. rewrite normal_correct. now field. }
  assert (E : forall k t, a < t < b -> Derive_n f k t = g k t).
  { induction k; intros t T; [| now apply is_derive_unique, D]. unfold g. simpl. rewrite (proj1 (H t ltac:(lra))). now field. }
  split. { intros k. apply (filter_imp (fun t => a < t < b)); auto. destruct k; simpl; trivial. eexists. apply D; auto. }
  enough (K : forall k m, IZR (Zpos m) = IZR (Zpos n) * IZR (Zpos s) ^ k * INR (fact k) ->
    agree ds s zero (repeated ds p k) m k ratios = true -> coefficients f ys x k ratios) by (apply (K O n); [simpl; ring | trivial]).
  clear H0. induction ratios as [| [q d] rest IH]; intros k m M; cbn [agree coefficients]; trivial.
  destruct (normal (Minus _ _)) as [[] | | | | | |] eqn:Z; try discriminate. intros A. split.
  - apply (f_equal (evaluated ys x)) in Z. rewrite normal_correct in Z.
    change (evaluated ys x (without zero (repeated ds p k)) * IZR (Zpos d) - evaluated ys x q * IZR (Zpos m) = 0) in Z.
    rewrite without_correct in Z by trivial. unfold coefficient. rewrite E by trivial. unfold g.
    replace (evaluated ys x (repeated ds p k)) with (evaluated ys x q * IZR (Zpos m) / IZR (Zpos d)).
    + rewrite M. field. auto using INR_fact_neq_0.
    + rewrite <- (Rminus_diag_uniq _ _ Z). now field.
  - destruct rest; [exact Logic.I |]. refine (IH (S k) _ _ A).
    rewrite !Pos2Z.inj_mul, !mult_IZR, M, Zpos_P_of_succ_nat, <- Nat2Z.inj_succ, <- INR_IZR_INZ, fact_simpl, mult_INR, <- tech_pow_Rmult. ring.
Qed.

(* Zeros. *)

Lemma coefficient_zero f x k : coefficient f x k = 0 <-> Derive_n f k x = 0.
Proof.
  unfold coefficient. pose proof (Rinv_0_lt_compat _ (INR_fact_lt_0 k)). unfold Rdiv. split; nra.
Qed.

Lemma smooth_slope f (x : R) k : smooth f x -> is_derive (Derive_n f k) x (Derive_n f (S k) x).
Proof. intros H. exact (Derive_correct _ _ (locally_singleton _ _ (H (S k)))). Qed.

Definition sole_zero f a b lo hi m :=
  exists z, (lo <= z <= hi /\ multiplicity f z m) /\ forall t, a <= t <= b -> f t = 0 -> t = z.

(* By Rolle's theorem, a second zero would give each derivative a zero other than z, up to the one that has none. *)
Lemma at_exact_point f a b lo hi m z : (forall t, a <= t <= b -> smooth f t /\ coefficient f t m <> 0) ->
  a <= lo /\ hi <= b -> lo <= z <= hi -> all_of (map (fun k => coefficient f z k = 0) (seq 0 m)) -> sole_zero f a b lo hi m.
Proof.
  intros H C Z A. assert (V : forall k, (k < m)%nat -> coefficient f z k = 0).
  { intros k K. assert (I : In k (seq 0 m)) by (apply in_seq; lia). induction (seq 0 m); simpl in *; intuition congruence. }
  exists z. repeat split; try apply H; try lra; trivial. intros t T F. destruct (Req_dec t z) as [| N]; trivial.
  assert (K : forall k, (k <= m)%nat -> exists u, a <= u <= b /\ u <> z /\ Derive_n f k u = 0).
  { induction k; intros K; [now exists t |]. destruct IHk as (u & U & [L | L]%Rdichotomy & E); [lia | ..];
      (destruct (mean_value (Derive_n f k) (Derive_n f (S k)) _ _ L) as (c & M & B); [intros; apply smooth_slope, H; lra |]);
      rewrite E, (proj1 (coefficient_zero _ _ _) (V k K)) in M; exists c; repeat split; nra. }
  destruct (K m (le_n m)) as (u & U & _ & E%coefficient_zero). now apply H in U.
Qed.

Lemma by_crossing f a b lo hi : (forall t, a <= t <= b -> smooth f t /\ coefficient f t 1 <> 0) ->
  a <= lo /\ hi <= b -> lo < hi -> f lo * f hi < 0 -> sole_zero f a b lo hi 1.
Proof.
  intros H C L S. assert (exists z, lo <= z <= hi /\ f z = 0) as (z & Z & F).
  { assert (K : forall t, lo <= t <= hi -> continuity_pt f t).
    { intros. apply continuity_pt_filterlim, (ex_derive_continuous f). eexists. apply (smooth_slope f t 0), H. lra. }
    destruct (Rdichotomy (f lo) 0); [intros E; rewrite E in S; lra | ..].
    - destruct (Ranalysis5.IVT_interv f lo hi K) as [z Z]; [nra .. | now exists z].
    - destruct (Ranalysis5.IVT_interv (- f)%F lo hi (fun t T => continuity_pt_opp _ _ (K t T))) as [z Z];
        unfold opp_fct in *; [nra .. | exists z; lra]. }
  apply (at_exact_point f a b lo hi 1 z); trivial. split; [now apply coefficient_zero | exact Logic.I].
Qed.

Lemma replaced (P : R -> Prop) {a b : R} : a = b -> P b -> P a.
Proof. now intros ->. Qed.
